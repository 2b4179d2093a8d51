# The start-up code calls through the GOT before the program has relocated itself.
veld_only
[[ $(executable_kinds) == *-static-pie ]] || does_not_apply "the target has no static PIE"
compile_hello
link_c exe -static-pie hello.o -Wl,--no-relax
prints hello ./exe
