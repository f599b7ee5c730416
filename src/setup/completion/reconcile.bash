# bash completion for reconcile. In ~/.bashrc: eval "$(reconcile completion bash)"
_reconcile() {
  local words answer line=${COMP_LINE:0:COMP_POINT} typed=$2
  # Not COMP_WORDS, which is also split at = and :.
  # shellcheck disable=SC2162 # A backslash keeps a space in its word.
  read -a words <<<"$line"
  [[ $line == *[^\\][[:space:]] ]] && words+=("")
  answer=$("${1/#\~\//$HOME/}" __complete -- "${words[@]:1}" 2>/dev/null)
  COMPREPLY=()
  case $answer in
    "") ;;
    :files) compopt -o default ;;
    :commands)
      compopt -o default
      mapfile -t COMPREPLY < <(compgen -c -- "$typed")
      ;;
    *)
      mapfile -t COMPREPLY <<<"$answer"
      COMPREPLY=("${COMPREPLY[@]%%$'\t'*}")
      [[ $typed == *=* ]] || COMPREPLY=("${COMPREPLY[@]#*=}")
      ;;
  esac
}
complete -F _reconcile reconcile
