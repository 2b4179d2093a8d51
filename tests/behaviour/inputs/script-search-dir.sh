mkdir elsewhere
compile_value_printer
archive elsewhere/libvalue.a <<<'int value(void) { return 42; }'
format=$(objdump -f main.o | sed -n 's/.*file format //p')
cat >inputs.ld <<EOF
OUTPUT_FORMAT("$format", "$format", "$format")
SEARCH_DIR("elsewhere");
INPUT(main.o -lvalue)
EOF
link_c exe inputs.ld
prints 42 ./exe
