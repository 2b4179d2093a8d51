compile_value_printer
archive libfirst.a <<<'int second(void); int value(void) { return second() + 2; }'
shared libsecond.so <<<'int second(void) { return 40; }'
shared libunused.so <<<'int unused;'

cat >libgroup.so <<'EOF'


/* A comment
   on two lines. */
GROUP ( "libfirst.a", libsecond.so AS_NEEDED ( libunused.so ) )
EOF
# lld reads a comma after a quoted name as a file.
if linker_is lld; then sed -i 's/,//; s/libsecond/ &/' libgroup.so; fi
echo 'INPUT(-lfirst AS_NEEDED(-lsecond -lunused))' >libinput.so
echo 'INPUT(-lgroup)' >libnested.a
for name in group input nested; do
    link_c exe main.o -L. -Wl,--no-as-needed "-l$name"
    prints 42 ./exe
    same libsecond.so "$(needed_libraries exe)"
done
