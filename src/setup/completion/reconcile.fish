# fish completion for reconcile. Save it as ~/.config/fish/completions/reconcile.fish
function __reconcile_complete
    set -l words (commandline --cut-at-cursor --current-process --tokenize)
    set -l typed (commandline --cut-at-cursor --current-token)
    set -l program (string replace --regex '^~/' "$HOME/" -- $words[1])
    set -l answer ($program __complete -- $words[2..] "$typed" 2>/dev/null)
    switch "$answer[1]"
        case :files
            __fish_complete_path "$typed"
        case :commands
            __fish_complete_command
        case '*'
            string join \n -- $answer
    end
end
complete --command reconcile --no-files --arguments '(__reconcile_complete)'
