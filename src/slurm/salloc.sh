# Usage: sh -c SCRIPT sh RECORD salloc ARGS...
# Runs salloc, and adds to RECORD its process, all that it says, and its exit status.
record=$1
shift
echo "Waiting for Slurm. Closing this session does not cancel the request. salloc writes to $record"

announce() {
  read -r stat </proc/self/stat
  # shellcheck disable=SC2086 # Split on purpose: the 20th field after the program's name is the start time.
  set -- "${stat%% *}" ${stat##*) }
  echo "reconcile: pid $1 started ${21} group $$"
}

[ -f "$record" ] || exit
exec </dev/null >>"$record" 2>&1
(
  announce
  exec "$@"
)
printf '\nreconcile: exit %s\n' "$?"
