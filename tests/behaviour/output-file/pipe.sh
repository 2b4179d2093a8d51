not_with bfd "needs to seek"
compile_start
link_direct expected start.o --build-id
mkfifo pipe
cat pipe >received &
ld -o pipe start.o --build-id
[[ -p pipe ]] || fail "the pipe was replaced"
wait $!
same_bytes expected received

# Standard output may be non-blocking, and fill up.
if linker_is veld; then
    compile big.c <<<'char big[1 << 20] = {1};'
    link_direct expected start.o big.o
    "$PYTHON" -c 'import os, sys; os.set_blocking(1, False); os.execv(sys.argv[1], sys.argv[1:])' \
        "$LINKER" -m "$TARGET_EMULATION" -o - start.o big.o | { sleep 0.2 && cat; } >received
    same_bytes expected received
fi
