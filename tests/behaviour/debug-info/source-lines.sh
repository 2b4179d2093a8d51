# tags: threaded
cat >value.c <<'EOF'
int unused(void) { return 1; }

int value(void) { return 42; }
EOF
for flag in -gdwarf-4 -gdwarf-5 -g3; do
    compile_value_printer "$flag"
    recompile value.c value.o -fPIE -ffunction-sections "$flag"
    link_c exe main.o value.o -Wl,--gc-sections
    prints 42 ./exe
    has 'value.c:3' addr2line -e exe "$(address_of exe value)"
    has 'main.c:2' addr2line -e exe "$(address_of exe main)"
    lacks 'Warning|Error' readelf --debug-dump=info,line,macro,aranges exe
done
