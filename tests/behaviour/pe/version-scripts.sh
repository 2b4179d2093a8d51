# What a version script makes local is not exported automatically.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
not_with lld "has no --version-script for MinGW"
compile library.cc <<'END'
extern "C" { int api_open(void) { return 1; } int api_close(void) { return 2; } int helper(void) { return 3; } }
namespace shown { int get(int) { return 4; } }
namespace inner { int get(int) { return 5; } }
END
# exports_are EXPECTED SCRIPT [ARG...]
exports_are() {
    echo "$2" >script
    link_c library.dll -shared library.o -Wl,--version-script=script "${@:3}"
    shows "$1" library.dll exports
}
exports_are 'api_close api_open' '{ global: api_*; local: *; };'
exports_are 'api_open helper' 'V1 { global: api_open; }; V2 { local: api_*; _Z*; } V1;'
exports_are '_ZN5shown3getEi' '{ global: extern "C++" { shown::*; }; local: *; };'

# What an object asks to export stays.
compile marked.c <<<'EXPORT int marked(void) { return 6; }'
exports_are marked '{ local: *; };' marked.o
refuses absent.map cc -shared marked.o -Wl,--version-script=absent.map
echo '{ global: api_open' >script
refuses script: cc -shared library.o -Wl,--version-script=script
