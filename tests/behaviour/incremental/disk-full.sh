# A reserve may be a hole in the file, so a patch can need space that the disk no longer has.
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
mkdir disk
unshare --map-root-user --mount mount -t tmpfs none disk 2>/dev/null || does_not_apply "cannot make a private file system here"
compile_value_printer -g
edit old.c <<<'char large[1 << 20] = {1}; int value(void) { return *large; }'
edit new.c <<<'char large[1 << 20] = {[0 ... (1 << 20) - 1] = 2}, more[100000] = {[0 ... 99999] = 3}; int value(void) { return *large + more[99999]; }'
cat >on-the-disk <<'EOF'
set -eu
link() { gcc -B "$LINKER_DIR" -Wl,--incremental,--build-id -o disk/exe main.o value.o; }
mount -t tmpfs -o size=8m none disk
cp old.o value.o
link
cp -p disk/exe before
cat /dev/zero >disk/filler 2>/dev/null || true
cp new.o value.o
link 2>messages && touch linked
if [ -e disk/exe ]; then cp -p disk/exe after; fi
rm disk/filler
link
cp disk/exe exe
EOF
unshare --map-root-user --mount sh on-the-disk
if [[ -e linked ]]; then
    prints 5 ./after
else
    has 'No space left|disk is full' cat messages
    if [[ -e after ]]; then
        same_bytes before after
        same "$(stat -c %y before)" "$(stat -c %y after)"
    fi
fi
link=(cc '-Wl,--build-id' main.o value.o)
verify 5
