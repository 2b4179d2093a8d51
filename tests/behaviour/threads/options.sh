veld_only
needs strace
unset VELD_THREADS
compile_start
threads_started() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o trace -e trace=clone,clone3 "$LINKER" -o exe start.o "$@"
    assert_linker exe
    grep -c CLONE_THREAD trace || true
}
holds "$(threads_started) == 0"
holds "$(threads_started --threads=4) >= 3"
holds "$(threads_started --thread-count=4) >= 3"
holds "$(threads_started --threads=1) == 0"
holds "$(VELD_THREADS=4 threads_started) >= 3"
holds "$(VELD_THREADS=4 threads_started --no-threads) == 0"
fails ld -o exe start.o --threads=many
says --threads many
