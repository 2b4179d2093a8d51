# Under any limit on descriptors or memory, a link gives the usual output or a message, and leaves nothing else.
veld_only
only_on x86_64
if is_sanitized; then does_not_apply "a sanitizer needs more of both"; fi
compile start.c <<<'char big[4 << 20] = {1}; void _start(void) {}'
link_direct expected start.o --threads=4

# under ULIMIT-FLAG VALUE...: the first value must be too small, and the last enough.
under() {
    local value status statuses=''
    for value in "${@:2}"; do
        rm -rf out && mkdir out
        status=0
        bash -c 'ulimit "$1" "$2" && exec "${@:3}"' bash "$1" "$value" "$LINKER" start.o --threads=4 -o out/exe \
            2>messages || status=$?
        statuses+=$status
        if ((status == 0)); then
            same_bytes expected out/exe
            same exe "$(ls -A out)"
        else
            same 1 "$status"
            says error
            same '' "$(ls -A out)"
        fi
    done
    [[ $statuses == 1*0 ]] || fail "the statuses under ulimit $1 were $statuses"
}
under -v 20000 30000 40000 42000 44000 46000 50000 60000 200000
under -f 1 1000 4000 100000

# Descriptors are not kept, so a few serve for any number of inputs.
for i in {1..40}; do cp start.o "copy$i.o"; done
(ulimit -n 12 && link_direct many copy*.o -z muldefs)

# The link waits for its second input, a pipe, while the first is cut short.
mkfifo late
cp start.o shrinking.o
compile empty.c <<<''
{ exec 4>late && truncate -s 100 shrinking.o && cat empty.o >&4; } &
status=0
ld shrinking.o late -o out/cut --threads=1 2>messages || status=$?
holds "$status != 0"
says error
absent out/cut
same exe "$(ls -A out)"
