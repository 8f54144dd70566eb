#compdef jitwick
# Completion for zsh. The tool lists the candidates, from the tables that make its help.
local -a candidates
candidates=(${(f)"$(${~words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
if (( $#candidates )); then
    candidates=(${${candidates/$'\t'/:}%:})
    _describe jitwick candidates
else
    compset -P '--*='
    _files
fi
