"""A nightly agent that upgrades one dependency: bakeoff starter codex --must-haves edits-code --out starter.py"""

import starter

starter.PROMPT = """\
Upgrade the dependency `$requirement` in this repository's manifest, and change the code as far as the new version
needs. Check with `$test_command`. Do not commit, and do not weaken a test.
"""

starter.main()
