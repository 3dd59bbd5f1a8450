"""`gh run list` and `gh run view` as gh's manual describes them, over the runs in the file that GH_RUNS names."""

import argparse
import json
import os
import sys
from pathlib import Path

parser = argparse.ArgumentParser(prog="gh", allow_abbrev=False)
parser.add_argument("--version", action="version", version=f"gh version {os.environ.get('GH_IS', '2.102.0')}")
commands = parser.add_subparsers(required=True).add_parser("run").add_subparsers(dest="command", required=True)
listing, view = commands.add_parser("list"), commands.add_parser("view")
listing.add_argument("-L", "--limit", type=int, default=20)
listing.add_argument("--json", required=True)
view.add_argument("id", type=int)
view.add_argument("--attempt", type=int, required=True)
view.add_argument("--json")
view.add_argument("--log", dest="which", action="store_const", const="log")
view.add_argument("--log-failed", dest="which", action="store_const", const="log-failed")
asked = parser.parse_args()

if "GH_RUNS" not in os.environ:
    print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
    sys.exit(4)
runs = json.loads(Path(os.environ["GH_RUNS"]).read_text())
with Path("../gh-calls").open("a") as calls:
    print(*sys.argv[1:], file=calls)
if asked.command == "list":
    print(json.dumps([{field: run[field] for field in asked.json.split(",")} for run in runs[: asked.limit]]))
    sys.exit()
[run] = [run for run in runs if run["databaseId"] == asked.id]
run = [*run.get("earlier", []), run][asked.attempt - 1]
if asked.json:
    print(json.dumps({asked.json: run[asked.json]}))
elif "error" in run:
    sys.exit(f"failed to get run log: {run['error']}")
for line in run.get(asked.which, "").splitlines():
    print(f"test\tRun the tests\t2026-01-05T10:00:00.0000000Z {line}")
