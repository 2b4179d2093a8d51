# tags: threaded
echo 'struct shared_type { int shared_member; };' >type.h
compile_value_printer -g
compile one.c -g -fPIE -include type.h <<<'struct shared_type only_in_one; int value(void) { return 42; }'
compile two.c -g -fPIE -include type.h <<<'struct shared_type only_in_two;'
link_c exe main.o one.o two.o
same 1 "$(readelf -p .debug_str exe | grep -c shared_member)"
same 2 "$(readelf --debug-dump=info exe | grep -c 'DW_AT_name.*: shared_member$')"
has 'DW_AT_name.*: only_in_two$' readelf --debug-dump=info exe
