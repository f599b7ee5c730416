#compdef reconcile
# zsh completion for reconcile. In ~/.zshrc, after compinit: eval "$(reconcile completion zsh)"
_reconcile() {
  local -a answer
  answer=(${(f)"$(${~words[1]} __complete -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  case $answer[1] in
    :files) compset -P '--*='; _files ;;
    :commands) _command_names -e ;;
    *) answer=("${(@)answer/$'\t'/:}"); _describe reconcile answer ;;
  esac
}
# As a file in $fpath, this text is itself the function, and has been called to complete.
if [[ $funcstack[1] == _reconcile ]]; then _reconcile "$@"; else compdef _reconcile reconcile; fi
