# The relink is killed at each system call that writes, in turn. It must leave the old program with its old time
# stamp, the new program, or none; and the next link must be right even if the edit has been taken back.
# tags: slow
needs strace
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
edit start.c -fno-stack-protector <<'EOF'
extern char text[];
int value(void);
void _start(void)
{
    long call = 1;
    *text += value();
    __asm__ volatile("syscall" : "+a"(call) : "D"(1), "S"(text), "d"(3) : "rcx", "r11", "memory");
    __asm__ volatile("syscall" : : "a"(60), "D"(0));
}
EOF
edit old.c <<<'char text[] = "nld"; int value(void) { return 1; }'
edit new.c <<<'char more[900] = {2}, text[] = "lew"; int value(void) { __asm__(".fill 900, 1, 0x90"); return *more; }'
link=(ld --gc-sections --build-id --eh-frame-hdr --threads=1 --no-fork start.o value.o)
writing=open,openat,creat,write,writev,pwrite64,pwritev,pwritev2,ftruncate,fallocate,copy_file_range,sendfile,msync,munmap
writing+=,rename,renameat,renameat2,link,linkat,unlink,unlinkat,utimensat,chmod,fchmod,fchmodat,fsync,fdatasync,exit_group

# set_up plain|linked|deleted
set_up() {
    rm -f exe exe.* second-name
    cp old.o value.o
    link_to exe --incremental
    if [[ $1 == deleted ]]; then rm exe && link_to exe --incremental; fi
    cp -p exe before
    if [[ $1 == linked ]]; then ln exe second-name; fi
    if [[ $1 == deleted ]]; then rm exe; fi
    cp new.o value.o
}

traced_relink() {
    ASAN_OPTIONS=$ASAN_OPTIONS:detect_leaks=0 strace -f -o trace -e "trace=$writing" "$@" \
        "$LINKER" -m "$TARGET_EMULATION" "${link[@]:1}" --incremental --incremental-explain -o exe
}

# Prints the name and count of each call in the trace, from the first that touches the output or its state.
calls_that_write() {
    awk '{ sub(/^[0-9]+ +/, "") } !match($0, /^[a-z0-9_]+\(/) { next }
         { name = substr($0, 1, RLENGTH - 1); count[name]++ }
         /exe/ { started = 1 }
         started && (name !~ /^open/ || /O_CREAT|O_TRUNC|O_TMPFILE/) { print name, count[name] }' trace
}

for scenario in plain:new plain:old linked:new deleted:old; do
    situation=${scenario%:*} next=${scenario#*:}
    set_up "$situation"
    succeeds traced_relink
    noted "$PATCHED"
    mapfile -t calls < <(calls_that_write)
    holds "${#calls[@]} >= 4"
    kills=0
    for call in "${calls[@]}"; do
        echo "$situation output, killed at $call, then the $next object"
        set_up "$situation"
        (traced_relink -e "inject=${call% *}:signal=KILL:when=${call#* }" || exit 1) 2>messages || kills=$((kills + 1))
        if cmp -s before exe; then
            [[ ! exe -nt before ]] || fail "the old program has a new time stamp"
        elif [[ -e exe ]]; then
            verify new
        fi
        if [[ $situation == linked ]]; then same_bytes before second-name; fi
        cp "$next.o" value.o
        relinks "$next"
    done
    # The state's dirty pages, and a sanitizer's unmapping, differ a little from run to run.
    holds "$kills * 2 > ${#calls[@]}"
done
