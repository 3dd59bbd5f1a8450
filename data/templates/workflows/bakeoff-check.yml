name: Check the agent's guards

on:
  workflow_dispatch:
  pull_request:
    # An upgrade of an SDK changes one of these, and the step "Check" installs from each.
    paths:
      - triage.py # EDIT: your program, here and in the next line
      - triage.py.lock
      - pyproject.toml
      - uv.lock
      - requirements.txt
      - .github/workflows/bakeoff-check.yml

permissions:
  contents: read

jobs:
  check:
    # Not ubuntu-latest: from 25.10, an AppArmor profile keeps one sandbox from starting inside another.
    runs-on: ubuntu-24.04
    timeout-minutes: 45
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
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check
        # It needs no key. The program has no network during the check, so its dependencies are installed first.
        # EDIT: with npm, Poetry or another installer, install with that here, and list its lock file in `paths`.
        env:
          PROGRAM: triage.py # EDIT
        run: |
          check() {
            bakeoff check --out "results/$1" --must-haves @MUST_HAVES@ -- \
              "${@:2}" --repo '{repo}' --log '{log}' --test-command 'python -m pytest'
          }
          has_header() { grep -q '^# /// script' "$PROGRAM"; }
          # `uv run` goes by a program's inline header, whatever the project pins. If both name an SDK, check both.
          if has_header; then
            uv sync --script "$PROGRAM"
            check script uv run "$PROGRAM"
            grep -qsiE '@SDK_PACKAGES@' pyproject.toml uv.lock requirements.txt || exit 0
          fi
          uv venv --allow-existing
          if grep -qs '^\[project\]' pyproject.toml; then uv sync; fi
          if [ -e requirements.txt ]; then uv pip install --python .venv --requirements requirements.txt; fi
          if has_header; then
            uv pip freeze --python .venv --exclude-editable > "$RUNNER_TEMP/versions.txt"
            uv pip install --python .venv --overrides "$RUNNER_TEMP/versions.txt" --requirements "$PROGRAM"
          fi
          check project .venv/bin/python "$PROGRAM"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: check
          path: results
