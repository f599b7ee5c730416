# Speaks for this host to the others, for as long as it has workers. See records.ts for the files.
# It outlives its tmux server, to end what the workers left: only then is its silence proof.
: "${run:?}" "${home:?}" "${tmux:?}" "${socket:?}" "${beat:?}" "${survey:?}"

NAME=reconcile-pulse
# How often it looks while it is ending a worker, in seconds.
HURRY=0.25

main() {
  trap 'poked=1' HUP USR1 INT QUIT
  printf %s "$NAME" >/proc/self/comm
  exec </dev/null >/dev/null 2>&1
  umask 077
  records='' poked=1
  while :; do
    if has_news; then look; else publish; fi
    [ -n "$records" ] || retire
    case $records in *" ending "*) pause=$HURRY ;; *) pause=$beat ;; esac
    [ -n "$poked" ] && continue
    sleep "$pause" &
    wait $! || kill $!
  done
}

# A pane empties `calm` when anything changes there, so a quiet host costs no survey.
has_news() {
  [ -z "$poked" ] && [ "$pause" = "$beat" ] && read -r calm <"$run/calm" && [ "$calm" = $$ ] || return 0
  for file in "$home"/start* "$home"/stop.* "$home"/disown.*; do
    [ -e "$file" ] && return 0
  done
  return 1
}

look() {
  poked=''
  echo $$ >"$run/calm"
  # Files that this pulse takes over, and removes once it has published what they say.
  set -- "$home"/started.*
  for file in "$home"/starting.*; do
    [ -d "/proc/${file##*.}" ] || set -- "$@" "$file"
  done
  for file in "$home"/pulse.*; do
    is_pulse "${file##*.}" || set -- "$@" "$file"
  done
  surveyed=$(gather "$@" | awk -v server="$PPID" "$survey") || {
    true >"$run/calm"
    publish
    return
  }
  records=$surveyed
  publish && rm -f "$@" && drop_notes
}

# A zombie still has its name, but no folder.
is_pulse() {
  [ -e "/proc/$1/cwd" ] && read -r name <"/proc/$1/comm" && [ "$name" = "$NAME" ]
}

gather() {
  printf '%s\n' "$records" | sed 's/^/known /'
  grep -ah '' "$@" | sed 's/^/found /'
  ask list-sessions -F 'pane #{@reconcile}'
  for note in "$home"/stop.* "$home"/disown.*; do
    printf 'note %s\n' "${note##*/}"
  done
  # With each file's name, because anyone can put a line break in a process's name.
  printf '%s\n' /proc/[0-9]*/stat | xargs grep -asH ''
}

# The whole file each time, which mends a damaged one. On a full disk, a byte in place is still a beat.
publish() {
  [ -d "$home" ] || mkdir -p "$home"
  printf '#\n%s\n' "$records" >"$home/.$$" && mv -f "$home/.$$" "$home/pulse.$$" && return
  rm -f "$home/.$$"
  for file in "$home/pulse.$$" "$home"/started.*; do
    [ -s "$file" ] && printf '#' 1<>"$file"
  done
  return 1
}

drop_notes() {
  set -- "$home"/stop.* "$home"/disown.*
  listed=$(cat "$home"/start* "$home"/pulse.*)
  for note; do
    launch=${note##*/}
    launch=${launch#*.}
    case $listed in *" ${launch%%.*} "*) ;; *) [ -e "$note" ] && rm -f "$note" ;; esac
  done
}

# It gives up its name before its last look, so that a worker started just now gets a pulse either way.
retire() {
  [ -t 3 ] && ask rename-session -t "$TMUX_PANE" "pulse-$$"
  look
  if [ -z "$records" ]; then
    rm -f "$home/pulse.$$"
    exit
  fi
  [ -t 3 ] || return
  ask rename-session -t "$TMUX_PANE" pulse && return
  # That worker did get a pulse of its own, which takes over this one's file.
  if ask has-session -t =pulse; then
    true >"$run/calm"
    exit
  fi
}

ask() {
  "$tmux" -S "$socket" "$@" 3<&-
}

# Its terminal lasts as long as its session, after which its pane's id may be another's.
exec 3<&0
main
