# tags: threaded
compile_value_printer
compile one.c -fPIE <<<'char big[3 << 20] = {1, [(3 << 20) - 1] = 1}; int value(void) { return 1; }'
compile two.c -fPIE <<<'char big[3 << 20] = {1, [(3 << 20) - 1] = 2}; int value(void) { return 1; }'
objcopy --strip-symbol=one.c one.o
objcopy --strip-symbol=two.c two.o
build_id() {
    link_c exe main.o "$1" "-Wl,$2"
    prints 1 ./exe
    readelf -n exe | sed -n 's/.*Build ID: //p'
}
check() {
    local id
    id=$(build_id one.o "$1")
    [[ $id =~ ^[0-9a-f]{$2}$ ]] || fail "$1 gave '$id'"
    same "$id" "$(build_id one.o "$1")"
    [[ $id != "$(build_id two.o "$1")" ]] || fail "$1 is the same for different programs"
}
check --build-id 16,64
check --build-id=md5 32
check --build-id=sha1 40
if ! linker_is bfd; then check --build-id=fast 16,64; fi
if linker_is veld; then check --build-id=sha256 64; fi

same 0123456789abcdef01234567 "$(build_id one.o --build-id=0x0123456789abcdef01234567)"
same '' "$(build_id one.o --build-id=none)"
uuid=$(build_id one.o --build-id=uuid)
same 32 "${#uuid}"
[[ $uuid != "$(build_id one.o --build-id=uuid)" ]] || fail "a UUID was repeated"
same 2 "$(readelf -l exe | grep -c note.gnu.build-id)"
