# The devices are the test's own, so a linker that replaces them does no harm.
compile_start
{ mknod null c 1 3 && mknod full c 1 7 && : >null; } 2>/dev/null || does_not_apply "cannot make devices here"
ld -o null start.o
[[ -c null ]] || fail "the device was replaced"
fails ld -o null start.o nowhere.o
[[ -c null ]] || fail "the device was removed"
fails ld -o full start.o
says 'No space left'
[[ -c full ]] || fail "the device was removed"
