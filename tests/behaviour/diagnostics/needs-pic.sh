# Each object or archive that must be compiled again gets one error, however many relocations it has.
veld_only
only_on x86_64
for name in plain first second; do
    compile $name.c -g -fno-pic -ffunction-sections <<END
int ${name}_a, ${name}_b;
int *${name}_one(int n) { return n ? &${name}_a : &${name}_b; }
int *${name}_two(void) { return &${name}_b; }
END
done
compile good.c -fPIC <<<'int good; int *get(void) { return &good; }'
ar rcs libold.a first.o good.o second.o
fails ld -shared plain.o --whole-archive libold.a
same 2 "$(grep -c error: messages)"
says 'referenced by plain.c:2 ' 'plain.o:(plain_one)' 'defined at plain.c:1 ' \
    'hint: compile plain.c, the source of plain.o, with -fPIC' \
    'hint: build libold.a again with -fPIC, for its members first.o and second.o'
fails ld -pie -e 0 plain.o
says 'or link with -no-pie'

recompile plain.c large.o -fno-pic -mcmodel=large -ffunction-sections
succeeds ld -shared large.o
same 1 "$(grep -c 'warning: .*DT_TEXTREL' messages)"
says 'hint: compile plain.c'
