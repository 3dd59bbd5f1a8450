name: Check the agent's guards

on:
  workflow_dispatch:
  pull_request:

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
      - name: Install your program's dependencies
        # EDIT: as your program needs. For a script with an inline header, it is `uv sync --script FILE`.
        run: |
          if [ -e package-lock.json ]; then npm ci; fi
          uv venv --allow-existing
          if grep -qs '^\[project\]' pyproject.toml; then uv sync; fi
          if [ -e requirements.txt ]; then uv pip install --requirements requirements.txt; fi
      - name: Check
        # It needs no key, and the program has no network meanwhile.
        run: |
          # shellcheck disable=SC1091
          . .venv/bin/activate
          bakeoff check --must-haves @MUST_HAVES@ -- @COMMAND@
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: check
          path: results
