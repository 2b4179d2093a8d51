# The overflow shows only when the output is being written. The old output is then whole or gone.
# tags: threaded
only_on x86_64
mkdir out
compile use.s <<<$'.globl _start\n_start: .long target'
fails ld -o out/exe use.o --defsym=target=0x100000000
same '' "$(ls -A out)"
link_direct out/exe use.o --defsym=target=1
cp -p out/exe old
fails ld -o out/exe use.o --defsym=target=0x100000000
if [[ -e out/exe ]]; then
    same_bytes old out/exe
    [[ ! out/exe -nt old ]] || fail "the old output looks fresh"
    rm out/exe
fi
same '' "$(ls -A out)"
