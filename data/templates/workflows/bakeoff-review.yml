name: Review a pull request

# This trigger gives an outsider's pull request a job with your model's key, so the job that runs the agent can write
# nothing, and runs your program as it is on the base branch. Use it only with a program that passes `bakeoff check`.
on: # zizmor: ignore[dangerous-triggers]
  pull_request_target:

permissions: {}

concurrency:
  group: review-${{ github.event.pull_request.number }}
  cancel-in-progress: true

jobs:
  review:
    # Not ubuntu-latest: from 25.10, an AppArmor profile keeps one sandbox from starting inside another.
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    # EDIT: make this environment, keep the key in it, and have it wait for an approval if strangers may not spend.
    environment: review
    permissions:
      contents: read
    steps:
      - name: Get the sandboxes working
        run: |
          sudo apt-get update
          sudo apt-get install --yes bubblewrap socat
          # Ubuntu 24.04 forbids the user namespaces that the sandboxes need.
          if [ -e /proc/sys/kernel/apparmor_restrict_unprivileged_userns ]; then
            sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
          fi
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx install uv
      - name: Install your program's dependencies
        # EDIT: as your program needs. For a script with an inline header, it is `uv sync --script FILE`.
        run: |
          if [ -e package-lock.json ]; then npm ci; fi
          uv venv --allow-existing
          if grep -qs '^\[project\]' pyproject.toml; then uv sync; fi
          if [ -e requirements.txt ]; then uv pip install --requirements requirements.txt; fi
      - name: Fetch the pull request, which only the agent's sandbox may run
        uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          path: .pull-request
          fetch-depth: 0
          persist-credentials: false
          allow-unsafe-pr-checkout: true # zizmor: ignore[unsafe-checkout]
      - name: Review
        env:
          SECRET: here
          REPO: .pull-request
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          # shellcheck disable=SC1091
          . .venv/bin/activate
          @REVIEW@ > "$RUNNER_TEMP/review.txt"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: review
          path: ${{ runner.temp }}/review.txt

  post:
    needs: review
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      pull-requests: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: review
      - name: Post it as a block of text, so that it can mention nobody and load no picture
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          { printf 'An automatic review:\n\n'; head -c 20000 review.txt | tr -d '\r' | sed 's/^/    /'; } > comment.md
          gh pr comment "$NUMBER" --repo "$GITHUB_REPOSITORY" --body-file comment.md
