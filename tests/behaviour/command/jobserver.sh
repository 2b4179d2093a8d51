# Each thread after the first takes a token from make's pipe, and every token goes back.
veld_only
unset MAKEFLAGS CARGO_MAKEFLAGS VELD_THREADS
compile_start
compile large.s <<<'.data; .fill 8000000, 8, 1'
mkfifo 'the tokens' gate
exec 7<>'the tokens'
exec 8>'the tokens'

threads_used() {
    link_direct exe start.o large.o --time-trace
    grep -c '"worker [0-9]*"' exe.time-trace
}

# Empties the pipe and prints what it held.
drain() {
    local tokens
    echo >&8
    read -r tokens <&7
    echo "$tokens"
}

unlimited=$(threads_used)
((unlimited > 1)) || does_not_apply "only with two processors or more"

for flags in '-j --jobserver-auth=7,8' '--jobserver-fds=7,8 -j' \
    '--jobserver-auth=5,6 --jobserver-auth=fifo:the\ tokens -- A=--jobserver-auth=5,6'; do
    same 1 "$(MAKEFLAGS=$flags threads_used)"
    printf x >&8
    same 2 "$(MAKEFLAGS=$flags threads_used)"
    same x "$(drain)"
done
same 1 "$(CARGO_MAKEFLAGS=--jobserver-auth=7,8 threads_used)"

# The pipe is shared with make, so it must still block. O_NONBLOCK is 04000.
holds "($(sed -n 's/^flags://p' /proc/$$/fdinfo/7) & 04000) == 0"

# make closes the descriptors for most commands, and the numbers may then mean something else.
export MAKEFLAGS=--jobserver-auth=7,8
same "$unlimited" "$(threads_used 7<&- 8>&-)"
same "$unlimited" "$(threads_used 7<start.c 8<start.c)"

for mode in --fork --no-fork; do
    printf x >&8
    fails ld -o exe start.o large.o --require-defined=nothing "$mode"
    same x "$(drain)"

    # The link waits, token in hand, for someone to read its trace.
    rm -f exe
    printf x >&8
    "$LINKER" -o exe start.o large.o --time-trace=gate "$mode" &
    until [[ -x exe ]]; do
        kill -0 $!
        sleep 0.02
    done
    same '' "$(drain)"
    kill -TERM $!
    wait $! || true
    if [[ $mode == --fork ]]; then cat gate >trace; fi
    same x "$(drain)"
done
