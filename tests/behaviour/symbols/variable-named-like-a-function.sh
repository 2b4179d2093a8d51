veld_only
shared libclock.so <<<'int ticks(void) { return 1; }'
compile counter.c -fPIC <<<'int ticks = 5; int count(void) { return ticks++; }'
succeeds link_c lib.so -shared counter.o -Wl,--no-as-needed libclock.so
says 'symbol type mismatch: ticks' 'counter.o as a variable' 'libclock.so as a function'
echo '{ global: count; local: *; };' >map
silently link_c lib.so -shared counter.o -Wl,--no-as-needed,--version-script=map libclock.so
