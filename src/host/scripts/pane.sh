# The loop in a worker's pane. It ends the launch file, after `launch` and these variables.
: "${run:?}" "${replica:?}" "${gate:?}" "${marker:?}"

# The loop's state is its process name, which no full disk or deleted folder can lose:
# r:RUNS while the worker runs, and x:RUNS:CODE once it has exited.
main() {
  true >"$0"
  # Handlers, so that the worker still gets the defaults. Ctrl-C and `kill 0` end only the worker.
  trap : INT QUIT TERM USR1 USR2
  exec 3<>"$gate" 2>/dev/null
  runs=0
  while :; do
    runs=$((runs + 1))
    printf 'r:%s' "$runs" >/proc/self/comm
    (
      report changed
      exec 2>&1 3<&-
      export RECONCILE_LAUNCH="$marker/$$"
      launch
    )
    printf 'x:%s:%s' "$runs" "$?" >/proc/self/comm
    report changed
    # A release names the run that it follows, so a repeated one starts nothing.
    until read -r released <&3 && [ "$released" = "$runs" ]; do :; done
  done
}

main
