# Without a search table, start-up code hands the unwinder a label, and it reads on to a zero word.
only_on x86_64 i386 x32
compile value.cc -fPIE <<<'extern "C" int value() { try { throw 42; } catch (int thrown) { return thrown; } }'
compile_value_printer
link_cxx exe -static main.o value.o -Wl,--no-eh-frame-hdr,--gc-sections
prints 42 ./exe
same 1 "$(readelf --debug-dump=frames exe | grep -c 'ZERO terminator')"
