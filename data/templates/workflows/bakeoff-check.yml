name: Check the agent's guards

on:
  workflow_dispatch:
  pull_request:
    # An upgrade of an SDK changes one of these.
    paths:
      - triage.py # EDIT: your program
      - "**/pyproject.toml"
      - "**/uv.lock"
      - "**/poetry.lock"
      - "**/requirements*.txt"
      - "**/package.json"
      - "**/package-lock.json"
      - "**/pnpm-lock.yaml"
      - "**/yarn.lock"

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - name: Get the sandboxes working
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap socat
          # Ubuntu 24.04 forbids the user namespaces that the sandboxes need.
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
      - name: Install bakeoff
        env:
          # EDIT: set this repository variable to where you got bakeoff, such as git+https://HOST/bakeoff@COMMIT
          SOURCE: ${{ vars.BAKEOFF_SOURCE }}
        run: |
          pipx install uv
          uv tool install --python 3.12 "${SOURCE:?Set the repository variable BAKEOFF_SOURCE}"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the program's dependencies, since it has no network during the check
        run: uv sync --script triage.py # EDIT
      - name: Check
        # EDIT: the command after `--`. It needs no key.
        run: >-
          bakeoff check --out results --
          uv run triage.py --repo '{repo}' --log '{log}' --test-command 'python -m pytest'
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: check
          path: results
