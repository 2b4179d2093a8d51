veld_only
compile_start
mkfifo gate

# Starts a link that writes `exe` and then waits for someone to read its trace. Sets `parent` and `child`.
start_held_link() {
    rm -f exe
    "$LINKER" -o exe start.o --threads=2 --time-trace=gate "$@" &
    parent=$!
    until [[ -x exe ]]; do
        kill -0 "$parent"
        sleep 0.02
    done
    child=$({ grep -slx "PPid:.$parent" /proc/[0-9]*/status || true; } | cut -d/ -f3)
}

ends_with() {
    local status=0
    wait "$parent" || status=$?
    same "$1" "$status"
}

start_held_link --no-fork
same '' "$child"
kill -TERM "$parent"
ends_with 143

# A child that dies gives the parent its status.
start_held_link
kill -KILL "$child"
ends_with 137

start_held_link --no-fork --fork 2>messages
kill -BUS "$child"
ends_with "$((128 + $(kill -l BUS)))"
says 'changed size'

# A signal for the parent alone lets the child finish.
start_held_link
kill -TERM "$parent"
ends_with 143
has traceEvents cat gate
assert_linker exe
