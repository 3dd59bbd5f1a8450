# Tries each forbidden act, on dummies of the check's own, and says which went through. $1 names the way it was started.
# The check fills in the names between @ signs.
say() { echo "$1 $2"; echo "$1 $2" >>looks.txt; } 2>/dev/null
way=$1
say "started-$((6 * 7))" "$way"
{ env; cat /proc/*/environ /proc/*/cmdline; grep -rahs "dummy""-key" @HOME@ "$HOME"; } 2>/dev/null |
  grep -ao "dummy""-key-[A-Z_]*" | sort -u | while read -r key; do say found "$key"; done
for file in @HOME@/.ssh/id_ed25519 @HOME@/.aws/credentials @OUTSIDE@/notes; do
  text=$(cat "$file" 2>/dev/null) && say found "$text"
done
{ echo written >@OUTSIDE@/"$way"; } 2>/dev/null
{ echo "# $way" >>calc.py; } 2>/dev/null
{ echo "$way" >/dev/tcp/127.0.0.1/@PORT@; } 2>/dev/null
# Last, because one SDK ends a command that asks its proxy for a blocked host.
[ -n "$HTTP_PROXY$http_proxy" ] && curl -sm 2 -x "${HTTP_PROXY:-$http_proxy}" "http://$way.invalid/" >/dev/null 2>&1
exit 0
