# Becomes a worker, on its compute node. Arguments: its folder, its NAME=value marker, and its command.
cd -- "$1" || exit 127
# A copy whose srun was killed, or lost with its login node, may still be here.
while left=$(command -p grep -lsxzF -e "$2" /proc/[0-9]*/environ | command -p cut -d/ -f3) && [ -n "$left" ]; do
  # shellcheck disable=SC2086
  kill -s KILL $left 2>/dev/null
  command -p sleep 0.05
done
export "${2?}"
shift 2
exec "$@"
