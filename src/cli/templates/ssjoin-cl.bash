# Bash completion for ssjoin-cl.
# shellcheck shell=bash

_ssjoin_cl() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local flags='' words head
    local -A values
    # OPTION_TABLE

    # Bash makes three words of --option=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi

    if [[ $previous && ${values[$previous]+set} ]]; then
        words=${values[$previous]}
    elif [[ $current == -* ]]; then
        words=$flags
    else
        COMPREPLY=() # file names, by the default below
        return
    fi
    head=${current%"${current##*,}"}
    compopt +o default 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -P "$head" -W "$words" -- "${current#"$head"}")
}

complete -o default -F _ssjoin_cl ssjoin-cl
