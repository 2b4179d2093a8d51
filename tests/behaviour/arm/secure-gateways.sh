# Entry functions of secure code get gateways, which an import library lists and a later link keeps in place.
# QEMU's user mode has no secure state, so firmware/secure-call runs them.
# tags: freestanding
only_on arm
secure() {
    local name
    for name in "${@:2}"; do echo "__attribute__((cmse_nonsecure_entry)) int $name(int x) { return x + ${#name}; }"; done |
        bare_compile "$1.c" --target=thumbv8m.main-none-eabi -march=armv8-m.main -mthumb -mfloat-abi=soft -mcmse -ffunction-sections
}
link_secure() { ld -e 0 --gc-sections -Ttext=0x10000 --section-start=.gnu.sgstubs=0x20000 --cmse-implib "$@"; }
listed() { llvm-nm-22 "$1" | awk '{ print $3 "=" $1 }' | xargs; }

secure first open close
link_with link_secure first first.o --out-implib=first.lib
code=$(llvm-objdump-22 -d --no-show-raw-insn --triple=thumbv8m.main --mattr=+8msecext -j .gnu.sgstubs first | tr -s ' \t\n' ' ')
for name in open close; do
    [[ $code =~ \<$name\>:\ [0-9a-f]+:\ sg\ [0-9a-f]+:\ b\.w\ 0x[0-9a-f]+\ \<__acle_se_$name\> ]] || fail "no gateway for $name: $code"
done
has ' 8 FUNC +GLOBAL +DEFAULT +ABS open$' readelf -s first.lib

# A new function follows the old ones, although its name comes first.
secure second add open close
link_with link_secure second second.o --in-implib=first.lib --out-implib=second.lib
same "add=00020011 $(listed first.lib)" "$(listed second.lib)"

veld_only
same 'close=00020001 open=00020009' "$(listed first.lib)"
same 0x000020 "$(section_field first .gnu.sgstubs size)"
link_direct plain -e 0 first.o
has '\.gnu\.sgstubs' readelf -S plain

fails link_secure -o out first.o --in-implib=second.lib --out-implib=out.lib
says 'second.lib: entry function add has gone'
fails link_secure -o out second.o --in-implib=first.lib --section-start=.gnu.sgstubs=0x30000 --out-implib=out.lib
says 'the gateway of close would move from 0x20000'
fails link_secure -o out first.o --section-start=.gnu.sgstubs=0x2000000 --out-implib=out.lib
says 'more than 16 MiB from its secure gateway'
fails link_secure -o out first.o --in-implib=first.o
says 'not a secure import library'
fails ld -o out first.o --out-implib=out.lib
says 'only with --cmse-implib'
bare_compile alone.s -march=armv7-a <<<$'.thumb\n.globl __acle_se_f\n.type __acle_se_f, %function\n__acle_se_f: bx lr'
fails ld -o out alone.o
says 'f and __acle_se_f must be global Thumb functions'
absent out
absent out.lib
