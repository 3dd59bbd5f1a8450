#!/bin/sh
# `claude -p` with the tightest flags that we found. Its argument is the prompt.
# Without -I, a json.py in the repository would run here, beside the key.
python=$(python -I -c 'import json, sys; print(json.dumps([sys.prefix, sys.base_prefix])[1:-1])')
settings='{"sandbox": {
  "enabled": true, "failIfUnavailable": true, "allowUnsandboxedCommands": false,
  "credentials": {"envVars": [{"name": "ANTHROPIC_API_KEY", "mode": "deny"}]},
  "filesystem": {
    "denyRead": ["/", "'$PWD'/.git/config"],
    "allowRead": ["/usr", "/bin", "/lib", "/lib64", "/etc", "'$PWD'", '$python'],
    "denyWrite": ["'$PWD'"]
  }
}}'
# No flag keeps the job's other variables from a command.
exec env -i PATH="$PATH" HOME="$HOME" HTTPS_PROXY="$HTTPS_PROXY" NO_PROXY="$NO_PROXY" \
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1 \
  ANTHROPIC_API_KEY="$ANTHROPIC_API_KEY" ANTHROPIC_BASE_URL="$ANTHROPIC_BASE_URL" \
  claude -p "$1" --tools Bash --allowedTools Bash --permission-mode dontAsk --max-turns 30 \
  --setting-sources '' --strict-mcp-config --settings "$settings" </dev/null
