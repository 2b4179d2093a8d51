# The ways to reach the darwin flavor, what it says of itself, and the lists that its options read.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
macho_compile main.c -g <<'END'
__attribute__((noinline)) static int inner(void) { return puts("hello"); }
int first(void) { return 1; }
int second(void) { return 2; }
int main(void) { return inner() < 0; }
END
ld64 -o exe main.o
for name in ld64 ld64.veld; do
    ln -s "$LINKER" $name
    with_defaults ./$name -o other -final_output exe main.o
    same_bytes exe other
done
# clang words the command by the linker's version.
for version in 100 956; do
    clang-22 --target=arm64-apple-macos13 -isysroot "$SDK" --ld-path="$PWD/ld64.veld" -mlinker-version=$version -O2 main.o -o driven
    macho_prints hello driven
done
MACOSX_DEPLOYMENT_TARGET=14.2 ./ld64 -syslibroot "$SDK" -lSystem main.o -o other
has 'minos 14.2' otool --private-headers other

has 'PROJECT:ld64-.*veld' ./ld64 -v
./ld64 -version_details | "$PYTHON" -c 'import json, sys; assert "arm64e" in json.load(sys.stdin)["architectures"]'
has '^ +-dead_strip ' ./ld64 --help
refuses 'did you mean -dead_strip?' main.o -dead_strp
refuses 'missing value' main.o -sectcreate __A
refuses 'needs -dylib' main.o -init _first

ld64 -o stripped -final_output exe main.o -s
ld64 -o other -final_output exe main.o -S -x
same_bytes stripped other
lacks '_inner|OSO' llvm-nm-22 -a stripped

ARCH=x86_64 macho_dylib libintel.dylib <<<'void intel(void) {}'
llvm-lipo-22 -create libintel.o -output universal.o
for file in libintel.o libintel.dylib universal.o; do
    succeeds ld64 main.o $file
    says "ignoring $file"
    silently ld64 main.o $file -w
    refuses $file main.o $file -arch_errors_fatal
    refuses $file main.o $file -fatal_warnings
done

mkdir empty
ld64 -o exe main.o -Lempty -dependency_info record
# Each record is a byte for its kind, and a path.
for record in $'\x10main.o' $'\x11empty/libSystem.tbd' $'\x10'"$SDK/usr/lib/libSystem.tbd" $'\x40exe'; do
    grep -qzxF "$record" record || fail "no record of ${record:1}"
done

# link_with_lists OUTPUT SAVE: the function turns each list into a file.
link_with_lists() {
    $2 $'_first\n_thir?\n_main' >exports
    $2 $'_second _third' >aliases
    $2 $'arm64:main.o:_main\n_second' >order
    $2 $'-exported_symbols_list exports\n-alias_list aliases\n-order_file order' >arguments
    ld64 -o "$1" -final_output exe main.o @arguments
}
save_untidily() { printf '\xef\xbb\xbf\r\n\t%s \r\n\r\n' "${1//$'\n'/$'\t\r\n\r\n  '}"; }
link_with_lists exe echo
same '_first _main _third' "$(macho_exports exe)"
holds "$(macho_address exe _main) < $(macho_address exe _second) && $(macho_address exe _second) < $(macho_address exe _first)"
link_with_lists other save_untidily
same_bytes exe other
iconv -f UTF-8 -t UTF-16 exports >wide
refuses UTF-16 main.o -exported_symbols_list wide
