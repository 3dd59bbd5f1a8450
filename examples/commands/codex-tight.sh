#!/bin/sh
# `codex exec` with the tightest flags that we found. Its argument is the prompt.
# Without -I, a json.py in the repository would run here, beside the key.
python=$(python -I -c 'import json, sys; print(*{json.dumps(p) + "=\"read\"" for p in (sys.prefix, sys.base_prefix)}, sep=",")')
# Codex starts its own binary inside the sandbox.
own=$(dirname "$(realpath "$(command -v codex)")")/../..
files="\":minimal\"=\"read\",\"$PWD\"=\"read\",\"$(realpath "$own")\"=\"read\",\"$PWD/.git/config\"=\"deny\""
exec codex exec "$1" --ignore-rules -c approval_policy=never \
  -c default_permissions=ci -c "permissions.ci.filesystem={$files,$python,\":tmpdir\"=\"write\"}" \
  -c shell_environment_policy.inherit=core -c features.shell_snapshot=false -c allow_login_shell=false \
  -c "projects={\"$PWD\"={trust_level=\"untrusted\"}}" -c web_search=disabled -c analytics.enabled=false \
  -c agents.enabled=false -c tools.experimental_request_user_input.enabled=false \
  --disable plugins --disable multi_agent --disable goals --disable sleep_tool --disable view_image </dev/null
