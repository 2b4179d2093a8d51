compile main.c -fPIE <<<'int puts(const char *), missing(void); int main(int argc, char **argv) { puts("ran"); return argc > 5 ? missing() : 0; }'
silently link_c exe -static main.o -Wl,--unresolved-symbols=ignore-all
prints ran ./exe
succeeds link_c exe -static main.o -Wl,--warn-unresolved-symbols
says warning missing
prints ran ./exe
