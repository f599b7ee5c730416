# Tells each watcher on this host, and the pulse, to look at this replica.
report() {
  for fifo in "${run:?}"/wake/*; do
    # Opened for reading too, so that it does not wait for a watcher that has died.
    [ -p "$fifo" ] && printf '%s %s\n' "$1" "${replica:?}" 1<>"$fifo"
  done
  [ -s "$run/calm" ] && true >"$run/calm"
}
