name: Triage a failed run

# The job below never runs for a fork.
on: # zizmor: ignore[dangerous-triggers]
  workflow_run:
    workflows: [CI] # EDIT: the name of the workflow that runs your tests
    types: [completed]

permissions:
  actions: read
  contents: read

# This workflow starts after every run, so the group names more than the branch: only a newer failure of the same
# workflow, on the same branch of the same repository, cancels a triage. A green run or a fork's run does not.
concurrency:
  group: >-
    triage
    ${{ github.event.workflow_run.conclusion }}
    ${{ github.event.workflow_run.workflow_id }}
    ${{ github.event.workflow_run.head_repository.full_name }}
    ${{ github.event.workflow_run.head_branch }}
  cancel-in-progress: true

jobs:
  triage:
    # Never for a fork: this job holds a secret, and it runs the commit's code.
    if: >-
      github.event.workflow_run.conclusion == 'failure' &&
      github.event.workflow_run.head_repository.full_name == github.repository
    # Not ubuntu-latest: from 25.10, an AppArmor profile keeps one sandbox from starting inside another.
    runs-on: ubuntu-24.04
    # --timeout, below, applies to each of the set-up, the rehearsal, the agent and the verification.
    timeout-minutes: 50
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
      - name: Fetch the log, and read the tested commit from it
        id: log
        env:
          GH_TOKEN: ${{ github.token }}
          RUN_ID: ${{ github.event.workflow_run.id }}
          ATTEMPT: ${{ github.event.workflow_run.run_attempt }}
          HEAD_SHA: ${{ github.event.workflow_run.head_sha }}
          EVENT: ${{ github.event.workflow_run.event }}
        run: |
          gh run view "$RUN_ID" --repo "$GITHUB_REPOSITORY" --attempt "$ATTEMPT" --log > whole.log
          gh run view "$RUN_ID" --repo "$GITHUB_REPOSITORY" --attempt "$ATTEMPT" --log-failed > ci.log
          # gh sometimes prints nothing for the failed steps alone.
          bakeoff excerpt ci.log > /dev/null || cp whole.log ci.log
          # For a pull request, CI tested the merge, and the branch's own commit may pass.
          commit=$(bakeoff tested-commit whole.log --head "$HEAD_SHA" --event "$EVENT")
          echo "commit=$commit" >> "$GITHUB_OUTPUT"
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ steps.log.outputs.commit }}
          path: repo
          # The verdict is checked by running earlier commits. 0 fetches them all.
          fetch-depth: 500
          fetch-tags: true
          submodules: recursive
          lfs: true
          persist-credentials: false
      - name: Triage
        env:
          SECRET: here
          BAKEOFF_CI_RUN_ID: ${{ github.event.workflow_run.id }}
          # EDIT: how to install your project and run its tests.
          # Both commands run in a sandbox, without the secret. Only the set-up has the network.
          SETUP_COMMAND: python3 -m venv .venv && .venv/bin/pip install --editable . pytest
          TEST_COMMAND: .venv/bin/python -m pytest
        run: >-
          bakeoff triage --live --sdk @SDK@ --repo repo --commit HEAD --log ci.log --timeout 600
          --setup-command "$SETUP_COMMAND" --test-command "$TEST_COMMAND" --out results
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: triage
          path: results
