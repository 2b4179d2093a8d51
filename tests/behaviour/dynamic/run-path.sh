mkdir -p app/bin app/lib
compile_value_printer
shared app/lib/libvalue.so <<<'int value(void) { return 42; }'
paths=("-Wl,-rpath,/nowhere" "-Wl,-rpath=\$ORIGIN/../lib")
link_c app/bin/new main.o -Lapp/lib -lvalue "${paths[@]}" -Wl,--disable-new-dtags,--enable-new-dtags
link_c app/bin/old main.o -Lapp/lib -lvalue "${paths[@]}" -Wl,--disable-new-dtags
mv app moved
prints 42 moved/bin/new
prints 42 moved/bin/old
has '\(RUNPATH\).*\[/nowhere:.ORIGIN/../lib\]' readelf -d moved/bin/new
has '\(RPATH\)' readelf -d moved/bin/old
