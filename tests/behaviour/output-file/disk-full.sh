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

# Nor is part of a report left.
if linker_is veld; then
    for i in {1..2000}; do echo "int a_long_name_that_fills_the_map_$i;"; done | compile names.c
    fails on_small_disk "$LINKER" -m "$TARGET_EMULATION" -o exe start.o names.o -Map=disk/map
    says disk/map 'No space left'
    same '' "$(<left)"
    absent exe
fi

# A folder that even root cannot write to.
# shellcheck disable=SC2016 # The inner shell expands these.
fails on_small_disk sh -c 'echo old >disk/exe && mount -o remount,ro disk && "$@"' sh "$LINKER" -m "$TARGET_EMULATION" -o disk/exe start.o
says disk/exe 'Read-only'
same exe "$(<left)"
