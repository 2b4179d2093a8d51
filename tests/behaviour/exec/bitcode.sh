# LLVM bitcode is compiled on its way into a program, or into the process.
veld_only
only_on x86_64
needs clang-22
if is_sanitized; then does_not_apply "LLVM's plugin is not sanitized"; fi
compile_value_printer
clang-22 -flto -fPIE -c -x c - -o value.o <<<'int value(void) { return 7; }'
prints 7 "$LINKER" exec main.o value.o
"$LINKER" link main.o value.o -o app
prints 7 ./app
