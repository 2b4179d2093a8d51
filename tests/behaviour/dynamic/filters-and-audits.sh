not_with lld "records no audit libraries"
needs_glibc "which has neither filters nor audits"
shared libreal.so <<<'int value(void) { return 2; }'
shared libempty.so <<<'int unrelated;'
compile_value_printer

shared libfilter.so -Wl,--filter=libreal.so <<<'int value(void) { return 1; }'
link_c exe main.o libfilter.so
prints 2 ./exe
shared libfilter.so -Wl,--auxiliary=libreal.so <<<'int value(void) { return 1; }'
prints 2 ./exe
shared libfilter.so -Wl,--auxiliary=libempty.so <<<'int value(void) { return 1; }'
prints 1 ./exe

shared libaudit.so <<'EOF'
long write(int, const void *, unsigned long);
unsigned la_version(unsigned version) { write(1, "audited ", 8); return version; }
EOF
link_c audited main.o libreal.so -Wl,--audit=libaudit.so
prints 'audited 2' ./audited

# A library's auditor passes to what links with it.
shared libwatched.so -Wl,--audit=libaudit.so <<<'int value(void) { return 3; }'
link_c inherits main.o libwatched.so
prints 'audited 3' ./inherits
link_c both main.o libwatched.so -Wl,--depaudit=first.so
has 'DEPAUDIT.*\[first.so:libaudit.so\]' readelf -d both
