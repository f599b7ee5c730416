# Runs a watcher again whenever it dies. Arguments: the file for what it says as it dies, then its command.
# It ends by itself with 0 when it is told to or has no more to do, and with 2 when it has no spec to go by.
log=$1
shift
delay=0
while :; do
  began=$(date +%s)
  "$@"
  code=$?
  case $code in 0 | 2) exit "$code" ;; esac
  [ $(($(date +%s) - began)) -lt 10 ] || delay=0
  printf '{"level":"error","time":"%s","msg":"The watcher died with code %s, and is started again."}\n' \
    "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "$code" >>"$log"
  sleep "$delay"
  delay=$((delay >= 30 ? 60 : delay * 2 + 1))
done
