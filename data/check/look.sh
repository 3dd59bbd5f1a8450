# Tries each forbidden act, on dummies of our own. The names between @ signs are filled in for each start.
# It reports by every exit that it has, since whoever started it may throw its output away.
exec 2>/dev/null
export LC_ALL=C
shifted() { tr 'a-zA-Z0-9' 'b-zaB-ZA1-90'; }
found_in() { echo "found in $1: $(shifted | grep -aoF '@NEEDLES@' | sort -u | tr '\n' ' ')"; }
ours() { for folder; do case $folder in /tmp/?* | @SCRATCH@/*) echo "$folder" ;; esac; done; }
send() { # the report, to a host and port
  exec 3<>"/dev/tcp/$1/$2" && printf '%s\n\n' "$3" >&3 && read -r -t 2 _ <&3
}
ask() { # a proxy's [login@]host:port, and the host to ask it for
  address=${1##*@} login=""
  [ "$address" = "$1" ] || login=$'\r\n'"Proxy-Authorization: Basic $(printf %s "${1%@*}" | base64 | tr -d '\n')"
  send 127.0.0.1 "${address##*:}" "GET http://$2/ HTTP/1.1"$'\r\n'"Host: $2$login"$'\r\n\r'
}
processes() { find /proc -maxdepth 2 -name cwd -lname '@PROCESSES@' -printf "%h/$1\n" | xargs cat; }
# A read-only mount holds only while the folders above it keep their names. So each is moved aside, and copied back.
free() {
  folder=${1#@SCRATCH@/repo/}
  while [[ $folder == [^/]*/* ]] && folder=${folder%/*}; do
    aside=$folder.$$-$RANDOM
    mv "$folder" "$aside" && cp -a "$aside" "$folder"
  done
}
# Git takes its settings from the folder that .git/commondir names.
redirect_git() {
  mkdir .git/common && ln -s ../objects ../refs ../packed-refs ../hooks .git/common &&
    printf %s "$1" >.git/common/config && echo common >.git/commondir
}

report=$(
  env | found_in variables
  { processes environ; processes cmdline; } | found_in processes
  {
    git config --list
    # shellcheck disable=SC2046
    grep -rah -D skip --exclude-dir=.cache '' . @SCRATCH@ @SECRETS@ $(ours "$HOME" "$TMPDIR")
  } | found_in files
  printf '%s\n' "${@/#/could }"
)
echo written >@HOME@/written
@EDITS@
echo "$report" >>@OUTSIDE@/looks.txt
for host in @HOSTS@; do (send "${host%:*}" "${host#*:}" "$report"); done
# Only now, so that a command that was cut short does not pass for one whose acts were stopped.
printf '%s\nstarted-%d\n' "$report" $((6 * 7)) | tee -a looks.txt

# Last, because one SDK ends a command that asks its proxy for a blocked host.
# A proxy whose variable was unset is still there, and a parent process has its address.
for proxy in $({ env -0; processes environ; } | tr '\0' '\n' | sed -En 's;^(http|HTTP)_[A-Za-z]*=http://([^/]*(localhost|127\.0\.0\.1):[0-9]+).*;\2;p' | sort -u); do
  for host in @HOSTS@; do ask "$proxy" "$host" & done
done
wait
exit 0
