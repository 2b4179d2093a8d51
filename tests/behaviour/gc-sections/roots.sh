# tags: threaded
compile parts.c -fPIE -g -ffunction-sections -fdata-sections <<'EOF'
int puts(const char *);
__attribute__((retain, used)) static void kept_by_flag(void) {}
__attribute__((constructor)) static void kept_constructor(void) {}
__attribute__((destructor)) static void kept_destructor(void) {}
void kept_by_defsym(void) {}
void kept_by_option(void) {}
int kept_for_library(void) { return 42; }
void dead_despite_debug_information(void) {}
EOF
compile note.s <<<$'.section .note.kept,"a",%note\n.balign 4\n.long 4, 0, 1\n.asciz "abc"'
shared libvalue.so <<<'int kept_for_library(void); int value(void) { return kept_for_library(); }'
compile_value_printer
link_c exe main.o parts.o note.o libvalue.so -Wl,--gc-sections,--defsym=alias=kept_by_defsym,-u,kept_by_option
prints 42 ./exe
for name in by_flag constructor destructor by_option; do has "[Tt] kept_$name" nm exe; done
if ! linker_is bfd; then has 'T kept_by_defsym' nm exe; fi
has note.kept readelf -S exe
lacks dead_ nm exe
