# When the system refuses new threads and processes, the link goes on with the one it has.
veld_only
needs strace
compile_start
link_direct expected start.o
ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o trace -e inject=clone,clone3:error=EAGAIN \
    "$LINKER" -m "$TARGET_EMULATION" -o exe start.o --threads=4
has INJECTED cat trace
same_bytes expected exe
