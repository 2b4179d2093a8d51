# Each option that restores a default undoes its opposite, which is first shown to have an effect.
veld_only
compile start.c -fPIE -ffunction-sections <<<'void unused(void) {} void _start(void) { for (;;); }'
compile needy.c -fPIE <<<'void absent(void); void needy(void) { absent(); } __asm__(".text\n.dc.a needy");'

outcome() {
    rm -f out
    ld -o out start.o "$@" 2>&1 || echo failed
    if [[ -e out ]]; then cksum out; fi
}

# undoes 'OPTION' 'OPPOSITE' ARG...
undoes() {
    local option opposite plain
    read -ra option <<<"$1"
    read -ra opposite <<<"$2"
    plain=$(outcome "${@:3}")
    [[ $plain != "$(outcome "${@:3}" "${opposite[@]}")" ]] || fail "$2 has no effect"
    same "$plain" "$(outcome "${@:3}" "${opposite[@]}" "${option[@]}")"
}

undoes --no-build-id --build-id
undoes --no-allow-multiple-definition --allow-multiple-definition start.o
undoes --error-unresolved-symbols --warn-unresolved-symbols needy.o
undoes --warn-textrel --no-warn-shared-textrel needy.o -shared
undoes --no-omagic --omagic
undoes --check-sections --no-check-sections needy.o -z undefs -Ttext=0x10000 --section-start=.eh_frame=0x10002
undoes --no-cref --cref
undoes --no-print-gc-sections --print-gc-sections --gc-sections
undoes --no-fatal-warnings --fatal-warnings -e absent
undoes --no-stats --stats
undoes --no-color-diagnostics --color-diagnostics needy.o
compile mangled.cc <<<'void absent(); void needy() { absent(); }'
undoes --demangle --no-demangle mangled.o

only_on x86_64
compile load.c -fPIC <<<'extern int datum; int load(void) { return datum; }'
compile fixed.c -fno-PIE <<<'extern int datum; int load(void) { return datum; }'
shared libdatum.so <<<'int datum = 1;'
undoes --relax --no-relax load.o libdatum.o
undoes '-z copyreloc' '-z nocopyreloc' fixed.o libdatum.so
undoes '-z separate-code' '-z noseparate-code'
