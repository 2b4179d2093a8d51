# The load configuration gets its directory, and on i386 the table of safe handlers.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with bfd "2.40 gives it no directory"
if on_target i386; then
    size=72 tail='.long ___safe_se_handler_table, ___safe_se_handler_count'
    linker_is veld || tail='.long 0, 0'
else
    size=112 tail='.fill 48'
fi
clang_compile config.s <<END
.set @feat.00, 1
.section .rdata, "dr"
.balign 8
.globl ${U}_load_config_used
${U}_load_config_used: .long $size
.fill 60
$tail
END
clang_compile start.c <<<'int mainCRTStartup(void) { return 0; }'
link_direct a.exe start.o config.o --subsystem console:6.0
shows $size a.exe load_config_size
if on_target x86_64; then exit; fi
link_direct a.exe start.o config.o --subsystem console:5.1
shows 64 a.exe load_config_size

veld_only
clang_compile handlers.s <<'END'
.set @feat.00, 1
.macro handler name
.def \name; .scl 2; .type 32; .endef
.globl \name
\name: ret
.endm
handler _first
handler _unlisted
handler _second
.safeseh _second
.safeseh _first
END
compile unsafe.s <<<'nop'
link_direct a.exe start.o config.o handlers.o
shows '_first _second' a.exe safe_handlers
lacks sxdata show a.exe sections
link_direct a.exe start.o config.o handlers.o --safeseh
shows '_first _second' a.exe safe_handlers
link_direct a.exe start.o config.o handlers.o unsafe.o
shows '' a.exe safe_handlers
refuses unsafe.o ld start.o config.o handlers.o unsafe.o --safeseh
