"""A session whose requests are masked on their way to the model."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager

from bakeoff.core.masking import masking_relay
from bakeoff.core.recipe import Recipe
from bakeoff.core.sdk import Sdk
from bakeoff.isolation.session import Session
from bakeoff.isolation.workspace import Workspace, network

#: The variables that give a model's address, and where requests go if they are not set.
_PROVIDERS = {"ANTHROPIC_BASE_URL": "https://api.anthropic.com", "OPENAI_BASE_URL": "https://api.openai.com/v1"}


@contextmanager
def relayed_session(
    sdk: Sdk, recipe: Recipe, workspace: Workspace, url: str | None, more: Mapping[str, str], hide: Callable[[str], str]
) -> Iterator[Session]:
    """Like `Session.of`. An SDK whose model has no address that we can set is not relayed, offline either."""
    names = [name for name in sdk.endpoint_variables if name in _PROVIDERS]
    reach, home = network(url), workspace.home
    with ExitStack() as stack:
        if url:
            connection = sdk.offline(stack.enter_context(masking_relay(url, hide, direct=True)) if names else url, home)
        else:
            providers = {name: os.environ.get(name) or _PROVIDERS[name] for name in names}
            relays = {name: stack.enter_context(masking_relay(provider, hide)) for name, provider in providers.items()}
            connection = sdk.live({**os.environ, **relays}, home)
        variables = {**reach, **connection.environment, **{name: more[name] for name in more if name not in names}}
        for name in ("no_proxy", "NO_PROXY") if names else ():
            variables[name] = f"127.0.0.1,{variables.get(name) or variables.get(name.swapcase(), '')}".rstrip(",")
        yield stack.enter_context(Session(sdk.driver, recipe, workspace, variables))
