# Runs a command on its compute node. Arguments: a mark, `pty`, `merged` or `apart`, its folder, and the command.
# It is bash because dash drops variables with unusual names, such as the exported function `module`.
# Its own variables have a prefix, since it would change any that the caller has exported.
_reconcile_mark=$1 _reconcile_how=$2
if [[ ! . -ef $3 ]]; then
  echo "The command did not run: the folder $3 is not on $HOSTNAME. Use one that the nodes share." >&2
  exit 125
fi
shift 3
# srun splits a command at a lone colon, so each argument that began with one was given another.
set -- "${@#:}"
case $_reconcile_how in
  pty) exec -- "$@" ;;
  merged) exec 9>&1 ;;
  apart) exec 9>&2 ;;
esac
exec 8>&2 2>/dev/null
trap '_reconcile_signalled=signalled' HUP INT QUIT TERM USR1 USR2
echo "$_reconcile_mark began $SLURM_STEP_ID" >&8
(exec -- "$@" 2>&9 8>&- 9>&-)
# This shell itself ends with 0, or srun would add a complaint to the command's stderr.
echo "$_reconcile_mark ended $? $_reconcile_signalled" >&8
