# Completion for bash. The tool lists the candidates, from the tables that make its help.
_jitwick() {
    local line=${COMP_LINE:0:COMP_POINT} words
    read -ra words <<<"$line"
    [[ $line != *[[:space:]] ]] || words+=('')
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" complete -- "${words[@]:1}" 2>/dev/null | cut -f1)
    # To bash, what follows an = is a word of its own.
    COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o bashdefault -o default -F _jitwick jitwick
