# With no virtual machine at hand: each TLS sequence and GOT load is rewritten into the instructions that GNU ld
# chooses, and a library asks the loader for the same things.
# tags: freestanding
only_on x32
veld_only
needs ld.bfd
compile data.c -fPIC <<<'__thread int padding = 9, global = 10; int datum = 5; int function(void) { return 3; }'
compile other.c -fPIC <<<'__thread int imported, initial; void __tls_get_addr(void) {} void away(void) {}'
link_direct other.so -shared other.o
cat >value.c <<'END'
extern __thread int global, imported;
extern __thread int padding __attribute__((tls_model("initial-exec"))), initial __attribute__((tls_model("initial-exec")));
static __thread volatile int first = 1, second = 2;
extern int datum, function(void), away(void);
int *pointer = &datum;
int _start(void) { return global + imported + padding + initial + first + second + datum + function() + away(); }
END
# Addresses differ, and are left out. To add a constant, one has lea and the other add.
# shellcheck disable=SC2016
code() {
    objdump -d --no-show-raw-insn --no-addresses --disassemble=_start "$1" | grep '^\s' |
        sed -E 's/ *#.*//; s/-?0x[0-9a-f]+\(%rip\)/X/; s/rex lea -0x8\(%r..\),/rex add $0xfffffff8,/'
}
requests() { readelf -r "$1" | awk '/R_X86_64/ { print $3, (NF > 4 ? $5 : "") }' | sort; }
for dialect in gnu gnu2; do
    recompile value.c value.o -O1 -fPIC -mtls-dialect=$dialect
    for kind in -pie -shared; do
        link_direct ours $kind value.o data.o other.so
        ld.bfd -m elf32_x86_64 -o theirs $kind value.o data.o other.so
        has '%fs:' code ours
        same "$(code theirs)" "$(code ours)"
        same "$(requests theirs | grep -v 'JUMP_SLOT __tls_get_addr')" "$(requests ours | grep -v 'JUMP_SLOT __tls_get_addr')"
    done
done
has 'Class: +ELF32' readelf -h ours
has '\.got +PROGBITS .* 08 +WA +0 +0 +8$' readelf -S ours
has 'architecture +x32' "$LINKER" inspect ours

# x86-64 has the same machine number, but does not mix.
gcc -c -o wide.o data.c
fails ld -o mixed value.o wide.o other.so
says wide.o
fails "$LINKER" -o mixed wide.o value.o
says value.o
