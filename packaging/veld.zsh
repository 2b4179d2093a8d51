#compdef veld ld.veld ld64.veld
# Completion for zsh. The words come from --help, so they are never out of date.

local -a asked=($words[1]) found
if [[ $service == veld ]] && (( CURRENT > 2 )); then
    case $words[2] in
    link|exec|inspect) asked+=($words[2]) ;;
    run) shift 2 words; (( CURRENT -= 2 )); _normal; return ;;
    esac
fi

if [[ $words[CURRENT-1] == -z ]]; then
    found=(${(f)"$($asked --help | sed -nE 's/^  -z ([^ =,]+).*/\1/p')"})
    _describe keyword found
elif [[ $words[CURRENT-1] == -m ]]; then
    found=($($asked --help | sed -n 's/.*supported emulations://p'))
    _describe emulation found
elif compset -P '-*='; then
    _files
elif [[ $PREFIX == -* ]]; then
    found=(${(f)"$($asked --help | sed -nE 's/^  (-[^ ]*( [^ ]+)*).*/\1/p' | tr ',' '\n' |
        sed -nE 's/^ *(-[-[:alnum:]_]+).*/\1/p')"})
    _describe option found
else
    if (( CURRENT == 2 )); then
        found=(${(f)"$($asked --help | sed -nE 's/^  veld ([a-z]+) .*[.]{3}]? +(.*)/\1:\2/p')"})
        _describe subcommand found
    fi
    _files
fi
