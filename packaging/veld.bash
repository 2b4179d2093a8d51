# Completion for bash. The words come from --help, so they are never out of date.

_veld_complete() {
    local program=$1 word=$2 before=$3 asked=("$1") words
    if [[ ${program##*/} == veld ]] && ((COMP_CWORD > 1)); then
        case ${COMP_WORDS[1]} in
        link | exec | inspect) asked+=("${COMP_WORDS[1]}") ;;
        run)
            if ((COMP_CWORD == 2)); then mapfile -t COMPREPLY < <(compgen -c -- "$word"); fi
            return
            ;;
        esac
    fi
    if [[ $before == -z ]]; then
        words=$("$program" --help | sed -nE 's/^  -z ([^ =,]+).*/\1/p')
    elif [[ $before == -m ]]; then
        words=$("$program" --help | sed -n 's/.*supported emulations://p')
    elif [[ $word == -* ]]; then
        words=$("${asked[@]}" --help | sed -nE 's/^  (-[^ ]*( [^ ]+)*).*/\1/p' | tr ',' '\n' |
            sed -nE 's/^ *(-[-[:alnum:]_]+).*/\1/p')
    elif ((COMP_CWORD == 1)) && [[ $word ]]; then
        words=$("$program" --help | sed -nE 's/^  veld ([a-z]+).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "${words-}" -- "$word" | sort -u)
}

complete -o default -F _veld_complete veld ld.veld ld64.veld
