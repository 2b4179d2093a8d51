# Both libraries define the header's functions and nothing else, and C and C++ programs can use either.
veld_only
only_on x86_64
if is_sanitized; then does_not_apply "a sanitized library needs a sanitized program"; fi
declared=$(grep -E '^VELD_API' "$ROOT/include/veld/veld.h" | grep -oE 'veld_[a-z_]+\(' | tr -d '(' | sort | xargs)
same "$declared" "$(nm -D --defined-only "$BUILD/libveld.so" | awk '{ print $3 }' | sort | xargs)"
same "$declared" "$(nm -g --defined-only "$BUILD/libveld.a" | awk 'NF == 3 { print $3 }' | sort | xargs)"

# The program has a function of the same name as one inside the library.
compile user.cc -fPIE -std=c++11 -Wall -Wextra -pedantic -Werror -I "$ROOT/include" <<'END'
#include <veld/veld.h>
extern "C" int puts(const char *), runtime_init();
int runtime_init() { return 0; }
int main() {
    const char *arguments[] = {"--version", nullptr};
    veld_link_options options = {};
    options.struct_size = sizeof options;
    options.arguments = arguments;
    veld_result *result;
    if (veld_link(&options, &result) == VELD_OK)
        puts(veld_result_printed(result));
    puts(veld_version());
    veld_result_free(result);
    return runtime_init();
}
END
link_c with-shared user.o -L "$BUILD" -lveld -Xlinker -rpath -Xlinker "$BUILD"
link_c with-static user.o "$BUILD/libveld.a" -lz -lzstd -lnettle -lyaml -liberty
version=$(./with-static | tail -n 1)
has "^veld v$version " ./with-static
has "^veld v$version " ./with-shared
cc -fsyntax-only -std=c99 -Wall -Wextra -pedantic -Werror "$ROOT/include/veld/veld.h"
