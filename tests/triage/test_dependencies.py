"""Which changes to a manifest have to be installed before the tests can show anything."""

import json
import random

import pytest

from bakeoff.triage.dependencies import differ

PROJECT = '[project]\nname = "shop"\nversion = "1"\ndependencies = ["six==1"]\n'


@pytest.mark.parametrize(
    ("path", "new", "expected"),
    [
        ("pyproject.toml", PROJECT.replace("six==1", "six==2"), True),
        ("api/pyproject.toml", PROJECT + '[dependency-groups]\ndev = ["pytest"]', True),
        ("pyproject.toml", PROJECT + '[tool.uv.sources]\nsix = {path = "six"}', True),
        ("pyproject.toml", "", True),
        ("pyproject.toml", "[broken", True),
        ("pyproject.toml", PROJECT.replace('version = "1"', 'version = "2"') + "[tool.ruff]\nfix = true", False),
        *((name, "new", True) for name in ("requirements.txt", "requirements/dev.txt", "dev-requirements.in")),
        *((name, "new", True) for name in ("uv.lock", "web/package-lock.json", "setup.py")),
        *((name, "new", True) for name in ("pnpm-lock.yaml", "environment.yml", "conda-lock.yml")),
        *((name, "new", False) for name in ("docs/requirements.md", "src/requirements.py", "test_setup.py")),
    ],
)
def test_a_change(path, new, expected):
    assert differ(path, PROJECT, new) == expected


@pytest.mark.parametrize("seed", range(20))
def test_only_the_packages_count_in_any_order_and_layout(seed):
    chance = random.Random(seed)
    section = chance.choice(["dependencies", "devDependencies", "overrides", "resolutions"])
    old = {"name": "shop", "scripts": {"test": "jest"}, section: {"left-pad": "1", "react": "18"}}
    other = dict(chance.sample([*old.items(), ("description", str(chance.random()))], 4))
    assert not differ("package.json", json.dumps(old), json.dumps(other, indent=chance.randrange(4)))
    assert differ("package.json", json.dumps(old), json.dumps(other | {section: {"left-pad": "1", "react": "19"}}))
