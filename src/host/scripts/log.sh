# Copies a pane's output to its log. tmux buffers without limit, so this reads on whatever fails.
: "${log:?}" "${run:?}" "${secrets?}"

# A log is set aside at this size. It is measured after each round, which adds at most 1 MiB.
ROTATE_BYTES=9000000

# dd writes each piece as it comes, and returns after so many.
copy_round() {
  exec dd bs=4096 count=256
}

keep() {
  while :; do
    [ -d "${log%/*}" ] || mkdir -p "${log%/*}"
    copied=$(copy_round 2>&1 >>"$log") || copied=$(copy_round 2>&1 >/dev/null) || sleep 1
    case $copied in 0+0*) return ;; esac
    [ "$(wc -c <"$log")" -ge "$ROTATE_BYTES" ] && mv -f "$log" "$log.1"
  done
}

redact() {
  perl "$run/redact.pl" "$secrets" && return
  true >"$secrets"
  echo "reconcile: this worker has secrets, and perl, which keeps them out of the log, did not run. Install perl."
  exec cat >/dev/null
}

umask 077
if [ -n "$secrets" ]; then redact | keep; else keep; fi
report closed
