not_with lld "lacks these options"
compile_start
same "$(objdump -f start.o | sed -n 's/.*file format //p')" "$(ld --print-output-format)"
same /some/root "$(ld --sysroot=/some/root --print-sysroot)"
