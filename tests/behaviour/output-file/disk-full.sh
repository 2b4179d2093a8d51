# The disk is a small file system that only this test can see.
not_with lld "dies when a mapped page cannot be stored"
mkdir disk
on_small_disk() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --map-root-user --mount sh -c \
        'mount -t tmpfs -o size=64k none disk && { "$@"; status=$?; ls -A disk >left; exit $status; }' sh "$@"
}
on_small_disk true 2>/dev/null || does_not_apply "cannot make a private file system here"
compile start.c <<<'char big[1 << 20] = {[0 ... (1 << 20) - 1] = 1}; void _start(void) {}'
fails on_small_disk "$LINKER" -m "$TARGET_EMULATION" -o disk/exe start.o
says 'No space left'
same '' "$(<left)"
