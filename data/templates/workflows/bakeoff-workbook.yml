name: SDK workbook

on:
  workflow_dispatch:
  push:
    paths: ["notebooks/**"]

permissions:
  contents: read

jobs:
  workbook:
    # Not ubuntu-latest: from 25.10, an AppArmor profile keeps one sandbox from starting inside another.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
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
          bakeoff doctor
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Run the notebooks offline, and write the matrix to the step summary
        run: bakeoff run --fresh --out results
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: workbook
          path: results
