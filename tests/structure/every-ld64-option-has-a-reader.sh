# An option of ld64 that only sets a field which nothing reads would be accepted and ignored.
cd "$ROOT/src" || exit
fields=$(grep -oE '\b(ON|OFF|SET)\(\w+|FIELD\(\w+, \w+' macho/options/table.def | grep -oE '\w+$' | sort -u)
holds "$(wc -l <<<"$fields") > 50"
readers=$(grep -rhoE '(options|options\))(->|\.)\w+' macho api/darwin.c --include='*.[ch]' --exclude=parse.c --exclude=actions.c --exclude=lists.c |
    grep -oE '\w+$' | sort -u)
same '' "$(comm -23 <(echo "$fields") <(echo "$readers") | xargs)"
