import json
import os

# The built-in provider ignores the key's variable, and logging in leaves the key in a file that the agent can read.
PROVIDER = (
    'model_provider="ci"',
    'model_providers.ci.name="ci"',
    f"model_providers.ci.base_url={json.dumps(os.environ.get('OPENAI_BASE_URL', 'https://api.openai.com/v1'))}",
    'model_providers.ci.wire_api="responses"',
    'model_providers.ci.env_key="CODEX_API_KEY"',
    # Plugins are fetched from outside hosts at start-up.
    "features.plugins=false",
)
