# tags: threaded
veld_only
needs taskset
unset MAKEFLAGS CARGO_MAKEFLAGS VELD_THREADS
compile_start
compile large.s <<<'.data; .fill 8000000, 8, 1'

# threads_used COMMAND...
threads_used() {
    "$@" -o exe start.o --time-trace
    assert_linker exe
    grep -c '"worker [0-9]*"' exe.time-trace
}

same 1 "$(threads_used ld)"
same 3 "$(threads_used ld --threads=3)"
same 3 "$(threads_used ld --thread-count 3)"
same 3 "$(VELD_THREADS=3 threads_used ld)"
same 2 "$(VELD_THREADS=3 threads_used ld --threads=2)"
same 1 "$(threads_used ld large.o --no-threads)"
VELD_THREADS=many fails ld -o exe start.o
says VELD_THREADS many

first_cpu=$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)
same 1 "$(threads_used taskset -c "$first_cpu" "$LINKER" large.o)"

if (($(nproc) == 1)) || grep -sq '^[0-9]' /sys/fs/cgroup/{cpu.max,cpu/cpu.cfs_quota_us}; then
    does_not_apply "the rest needs two processors and no quota"
fi
threads=$(threads_used ld large.o)
holds "$threads >= 2 && $threads <= $(nproc)"

# A thin archive is small, however much it names.
ar rcT thin.a large.o
holds "$(threads_used ld --whole-archive thin.a --no-whole-archive) >= 2"

# under_quota FILE=TEXT... COMMAND...: in a control group that only this test can see.
under_quota() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --map-root-user --mount bash -ec 'mount -t tmpfs none /sys/fs/cgroup; mkdir /sys/fs/cgroup/cpu
        while [[ $1 == *=* ]]; do echo "${1#*=}" >"/sys/fs/cgroup/${1%=*}"; shift; done; exec "$@"' bash "$@"
}
if under_quota true 2>/dev/null && grep -q '^0::' /proc/self/cgroup; then
    same 1 "$(threads_used under_quota 'cpu.max=50000 100000' "$LINKER" large.o)"
    same 2 "$(threads_used under_quota 'cpu.max=150000 100000' "$LINKER" large.o)"
    if grep -qE '[:,]cpu[:,]' /proc/self/cgroup; then
        same 1 "$(threads_used under_quota cpu/cpu.cfs_{quota,period}_us=100000 "$LINKER" large.o)"
    fi
fi
