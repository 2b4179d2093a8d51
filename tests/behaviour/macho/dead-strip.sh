# -dead_strip keeps what the entry point, exports, initialisers and marked atoms reach, and nothing else.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

check() {
    macho_compile main.c <<'END'
int never_defined(void), table_user(void);
int dead_data = 1, *dead_pointer = &optind, dead_zeros[100];
int dead_function(void) { return never_defined() + puts("dead string"); }
__attribute__((used)) static int marked(void) { return 1; }
int named(void) { return 2; }
__attribute__((constructor)) static void start(void) { printf("start "); }
int main(void) { printf("%d", table_user()); }
END
    macho_compile table.c <<'END'
static int through_table(void) { return 42; }
int (*table[])(void) = {through_table};
int table_user(void) { return table[0](); }
int dead_neighbour(void) { return 0; }
END
    # An alternate entry stays with the atom before it. A live_support atom lives if what it refers to does.
    macho_compile atoms.s <<'END'
.data
.p2align 3
.globl _whole, _inside, _dead_after
_whole: .quad 1
.alt_entry _inside
_inside: .quad 2
_dead_after: .quad 3
.section __DATA,__support,regular,live_support
.p2align 3
_supports_live: .quad _table_user
_dead_support: .quad _dead_neighbour
.section __DATA,__kept,regular,no_dead_strip
_in_kept_section: .quad 4
.subsections_via_symbols
END
    # Without .subsections_via_symbols, a section is one atom.
    macho_compile unsplit.s <<<$'.data\n.globl _unsplit\n_unsplit: .quad 1\n_follows: .quad 2'
    links_and_prints 'start 42' main.o table.o atoms.o unsplit.o -dead_strip -u _named -u _inside -u _unsplit
    lacks 'dead|_puts|_optind' llvm-nm-22 exe
    lacks 'dead string' cat exe
    for name in marked named whole supports_live in_kept_section follows; do has " _$name\$" llvm-nm-22 exe; done
    refuses _never_defined main.o table.o

    macho_link libtable.dylib -dylib table.o -dead_strip
    has _dead_neighbour macho_exports libtable.dylib
    macho_link libtable.dylib -dylib table.o -dead_strip -exported_symbol _table_user
    lacks _dead_neighbour llvm-nm-22 libtable.dylib
}
on_each_cpu check

cd check-arm64-13.0 || exit
succeeds ld64 -o exe main.o table.o -dead_strip -why_live _through_table
says _through_table _table_user _main

# One live_support atom may support another that comes after it.
macho_compile chain.s <<'END'
.section __DATA,__support,regular,live_support
.p2align 3
_third: .quad _second
_second: .quad _first
_first: .quad _table_user
_dead_support: .quad _dead_neighbour
.subsections_via_symbols
END
succeeds ld64 -o exe main.o table.o chain.o -dead_strip
for name in first second third; do has " _$name\$" llvm-nm-22 exe; done
lacks dead llvm-nm-22 exe
