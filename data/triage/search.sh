# Find the commit at which some tests began to fail, in a copy of the repository in the working directory.
# bakeoff.triage.search sets these before it, and reads what this prints:
#   tests      the test command
#   patterns   for each failing test, its name as a pattern. With none, the exit code decides
#   leaves     for each, its name as it stands in its source
#   failure, broken, absent, summary, before_name, after_name   patterns for a runner's output
#   tip, reach     the failing commit, and how many commits to go back at most
#   overlay    test files to take from the tip into every commit
#   began, deadline   when the triage began, and when to give up, in seconds since 1970
repo=$PWD
work=$(mktemp -d "${TMPDIR:-/tmp}/bisect.XXXXXX") && work=$(cd "$work" && pwd -P) || exit 1
trap 'cd /; rm -rf "$work"' EXIT
copy=$work/tree/${repo##*/}
tip=$(git rev-parse "$tip")
git clone -q --shared --no-checkout --template= . "$copy" 2>/dev/null || exit 1
# The tests have run three times since the triage began, so a run that takes longer than that hangs.
patience=$(($(date +%s) - began + 20))
limit=$(command -v timeout || command -v gtimeout)

# A workspace's own packages are links back into the repository, and must lead into the copy.
link_modules() {
  local entry real
  mkdir -p "$2"
  for entry in "$1"/* "$1"/.bin; do
    real=$(cd -P "$entry" 2>/dev/null && pwd) || continue
    case ${entry##*/}:$real in
      @*) link_modules "$entry" "$2/${entry##*/}" ;;
      *:"$repo"/*node_modules/*) ln -s "$entry" "$2/" ;;
      *:"$repo"/*) ln -s "$copy${real#"$repo"}" "$2/${entry##*/}" ;;
      *) ln -s "$entry" "$2/" ;;
    esac
  done
}

# What git does not hold, but the tests may need.
mkdir "$work/extras"
{ git ls-files -z --others --directory; git ls-files -z ':(attr:filter=lfs)'; } | while IFS= read -rd '' path; do
  path=${path%/}; to=$work/extras/$path
  case ${path##*/} in __pycache__ | *.pyc | .*_cache | .hypothesis | target | build | dist) continue ;; esac
  mkdir -p "${to%/*}"
  if [ "${path##*/}" = node_modules ]; then link_modules "$repo/$path" "$to"
  elif [ -L "$path" ] || [ -f "$path/pyvenv.cfg" ] || [ "$path" = .tox ]; then ln -s "$repo/$path" "$to"
  elif [ -f "$path" ] || [ -d "$path" ]; then cp -RP "$path" "$to" 2>/dev/null
  fi
done
cd "$copy" || exit 1
tests=${tests//"$repo"/$copy}
[ -n "$PYTHONPATH" ] && export PYTHONPATH=${PYTHONPATH//"$repo"/$copy}
# uv would otherwise install the copy into the repository's own environment.
export PYTHONDONTWRITEBYTECODE=1 UV_NO_SYNC=1 CARGO_TARGET_DIR=$work/target

check_out() {
  git checkout -qf --detach "$1" && git clean -ffdxq || return
  [ ${#overlay[@]} = 0 ] || git --literal-pathspecs checkout -q "$tip" -- "${overlay[@]}"
  [ -f .gitmodules ] && git ls-files -sz | while read -rd '' mode commit _ path; do
    [ "$mode" = 160000 ] && rm -rf "./$path" && mkdir "./$path" &&
      git -C "$repo/$path" archive "$commit" | tar -xC "./$path"
  done
  git ls-files -z ':(attr:filter=lfs)' | xargs -0 rm -f --
  cp -RPn "$work/extras/." .
  # Cargo keeps its builds of the dependencies, and builds again whatever is newer.
  [ -f Cargo.toml ] && git ls-files -z | xargs -0 touch -c --
  return 0
} >/dev/null 2>&1

# Sets verdict: bad if all of the tests fail at the commit, skip if they could not run, and otherwise good.
judge() {
  local code=125 failing= count=0 others= index out=$work/out left=$((deadline - $(date +%s)))
  if [ -f "$work/$1" ]; then verdict=$(cat "$work/$1"); return; fi
  if [ $left -le 0 ]; then verdict=late; return; fi
  : >"$out.raw"
  if check_out "$1"; then
    ${limit:+"$limit" -k 2 $((left < patience ? left : patience))} bash -o pipefail -c "$tests" >"$out.raw" 2>&1 </dev/null
    code=$?
  fi
  LC_ALL=C sed $'s/\033\\[[0-9;]*[A-Za-z]//g; s/\r$//' "$out.raw" >"$out"
  grep -aE -e "$failure" "$out" >"$out.failed" && others=failures
  for index in "${!patterns[@]}"; do
    grep -aqE -e "$before_name${patterns[index]}$after_name" "$out.failed" && failing="$failing $index" && count=$((count + 1))
  done
  if [ $count -gt 0 ] && [ $count = ${#patterns[@]} ]; then verdict=bad
  elif [ $count = 0 ] && [ ${#overlay[@]} = 0 ] && grep -aqE -e "$absent" "$out"; then verdict=good
  elif [ $code -ge 124 ] && [ $code -le 127 ] || [ $code = 137 ] || grep -aqE -e "$broken" "$out"; then verdict=skip
  elif [ $code = 0 ]; then verdict=good
  elif [ ${#patterns[@]} = 0 ]; then verdict=bad
  elif [ -n "$others" ] || grep -aqE -e "$summary" "$out"; then verdict=good
  else verdict=skip
  fi
  echo $verdict >"$work/$1"
  echo "tried $1 $verdict$failing $others"
}

# Narrows `bad` and `good` along the first parents of $1. Leaves `good` empty if the tests never stop failing.
search() {
  local step=1 skips=0 unbuilt= commit last=$1 as_skip=skip
  bad=$1 good=
  while [ -z "$good" ] && [ $skips -lt 3 ] && [ $step -le "$reach" ]; do
    commit=$(git rev-list --first-parent -n $((step + 1)) "$1" | tail -n 1)
    [ "$commit" = "$last" ] && break
    judge "$commit"
    case $verdict in
      bad) bad=$commit unbuilt= skips=0 ;;
      good) good=$commit ;;
      skip) unbuilt=${unbuilt:-$commit} skips=$((skips + 1)) ;;
      late) return ;;
    esac
    last=$commit step=$((step * 2))
  done
  # Where all older history no longer builds, a good commit may still lie on this side of it.
  [ -z "$good" ] && good=$unbuilt as_skip=good
  [ -z "$good" ] && return
  # A fault that was reverted and came back has two beginnings, and the later one is wanted.
  for commit in $(git rev-list --first-parent -n 3 -i --grep=revert "$good..$1^"); do
    judge "$commit"
    [ $verdict = good ] || continue
    git merge-base --is-ancestor "$commit" "$bad" || bad=$1
    good=$commit
    break
  done
  git bisect start --no-checkout --first-parent "$bad" "$good" -- >/dev/null
  while [ "$(git rev-parse "$bad^")" != "$good" ] && commit=$(git rev-parse -q --verify BISECT_HEAD); do
    judge "$commit"
    [ $verdict = skip ] && verdict=$as_skip
    case $verdict in bad) bad=$commit ;; good) good=$commit ;; late) break ;; esac
    git bisect $verdict "$commit" >/dev/null 2>&1 || break
  done
  git bisect reset >/dev/null 2>&1
}

search "$tip"
# The fault came with a merge: follow it into the branch, unless only the two together fail.
while [ -n "$good" ] && [ "$(git rev-parse "$bad^")" = "$good" ]; do
  merge=$bad before=$good branch=
  for parent in $(git rev-parse "$bad^@" | tail -n +2); do
    judge "$parent"
    [ $verdict = bad ] && branch=$parent && break
  done
  [ -z "$branch" ] && break
  search "$branch"
  [ -z "$good" ] && bad=$merge good=$before && break
done
[ "$verdict" = late ] && echo late
# Unless the failure shows in the copy too, a pass there means nothing.
[ -n "$good" ] && judge "$bad"
echo "bad $bad"
[ -f .git/shallow ] && grep -q "$bad" .git/shallow && echo shallow
git rev-parse -q --verify "$bad^" >/dev/null || echo oldest
[ -z "$good" ] && exit 0
echo "good $good"
for index in "${!leaves[@]}"; do
  git diff --no-renames "$good" "$bad" | grep -a '^+' | grep -aqwF -e "${leaves[index]}" && echo "written $index"
done
git -c core.quotePath=false log --first-parent -m -n 20 --no-renames --name-status --format='commit %H' "$good..$bad" |
  head -n 300
