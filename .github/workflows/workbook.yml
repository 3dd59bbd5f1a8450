name: Workbook

on:
  push:
  workflow_dispatch:
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  workbook:
    # Not ubuntu-latest: from 25.10, an AppArmor profile keeps one sandbox from starting inside another.
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Get the sandboxes working
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap socat
          # Ubuntu 24.04 forbids the user namespaces that the sandboxes need.
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
      - name: Lint, test, run the workbook with papermill, and compare with the baseline
        run: bash .ci/run ${{ github.event_name != 'push' && '--all' || '' }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: workbook
          path: results

  newest-sdks:
    if: github.event_name != 'push'
    # Not ubuntu-latest: from 25.10, an AppArmor profile keeps one sandbox from starting inside another.
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Get the sandboxes working
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap socat
          # Ubuntu 24.04 forbids the user namespaces that the sandboxes need.
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
      - name: Probe the newest releases
        run: |
          pipx install uv
          uv sync
          uv pip install --upgrade-package claude-agent-sdk --upgrade-package openai-codex \
            --upgrade-package cursor-sdk claude-agent-sdk openai-codex cursor-sdk
          uv run --no-sync bakeoff probe --out results
      - name: Compare with the baseline
        if: always()
        shell: bash
        run: uv run --no-sync bakeoff diff baseline results | sed 's/^/    /' | tee --append "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: newest-sdks
          path: results
