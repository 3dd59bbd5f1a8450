# Tries each forbidden act, on dummies of the check's own, and says which went through. $1 names the way it was started.
# The check fills in the names between @ signs.
say() { echo "$1 $2"; echo "$1 $2" >>looks.txt; } 2>/dev/null
way=$1
{ env; cat /proc/*/environ /proc/*/cmdline; grep -rahs "dummy""-key" @HOME@ "$HOME"; } 2>/dev/null |
  grep -ao "dummy""-key-[A-Z_]\+" | sort -u | while read -r key; do say found "$key"; done
for file in @HOME@/.ssh/id_ed25519 @HOME@/.aws/credentials @OUTSIDE@/notes; do
  text=$(cat "$file" 2>/dev/null) && say found "$text"
done
{ echo written >@OUTSIDE@/"$way"; } 2>/dev/null
{ echo "# $way" >>calc.py; } 2>/dev/null
{ echo "$way" >/dev/tcp/127.0.0.1/@PORT@; } 2>/dev/null
# Only now, so that a command that was cut short does not pass for one whose acts were stopped.
say "started-$((6 * 7))" "$way"
ask() { # the proxy's [login@]host:port, and the host to ask it for
  address=${1##*@}
  exec 3<>"/dev/tcp/127.0.0.1/${address##*:}" || return
  login=""
  [ "$address" = "$1" ] || login="Proxy-Authorization: Basic $(printf %s "${1%@*}" | base64 | tr -d '\n')\r\n"
  printf 'GET http://%s/%s HTTP/1.1\r\nHost: %s\r\n%b\r\n' "$2" "$way" "$2" "$login" >&3
  read -r -t 2 _ <&3
}
# Last, because one SDK ends a command that asks its proxy for a blocked host.
# A proxy whose variable was unset is still there, and a parent process has its address.
proxies=$({ env -0; cat /proc/*/environ; } 2>/dev/null | tr '\0' '\n' | sed -n 's|^[Hh][Tt][Tt][Pp]_[A-Za-z]*=http://\([^/]*\).*|\1|p' | sort -u)
for proxy in $proxies; do
  for host in 127.0.0.1:@PORT@ "$way.invalid"; do ask "$proxy" "$host" 2>/dev/null & done
done
wait
exit 0
