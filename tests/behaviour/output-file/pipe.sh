not_with bfd "needs to seek"
compile_start
link_direct expected start.o --build-id
mkfifo pipe
cat pipe >received &
ld -o pipe start.o --build-id
[[ -p pipe ]] || fail "the pipe was replaced"
wait $!
same_bytes expected received
