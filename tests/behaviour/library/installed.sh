# An installed tree works after it has been moved: the commands, pkg-config, the CMake package and the completions.
# tags: slow
veld_only
only_on x86_64
needs x86_64-w64-mingw32-gcc cmake pkg-config zsh
if is_sanitized; then does_not_apply "a sanitized library needs a sanitized program"; fi
DESTDIR=$PWD/first cmake --install "$BUILD" --prefix /opt >/dev/null
mv first/opt moved
prefix=$PWD/moved
absent "$(find "$prefix" -xtype l -print -quit)"
[[ -s $prefix/share/man/man1/ld.veld.1 ]] || fail "there is no man page"

compile_hello
gcc -B "$prefix/libexec/veld" hello.o -o by-gcc
"$prefix/bin/veld" link hello.o -o by-veld
for program in by-gcc by-veld; do
    assert_linker $program
    prints hello ./$program
done
has '^GNU ld .veld v' "$prefix/bin/ld.veld" --version
has 'veld v' x86_64-w64-mingw32-gcc -B "$prefix/libexec/veld/mingw" -Wl,--version

mkdir client
cat >client/client.c <<'END'
#include <stdio.h>
#include <veld/veld.h>
int main(void) {
    veld_input input = {VELD_INPUT_FILE, "hello.o"};
    veld_toolchain toolchain = {sizeof toolchain};
    return veld_link(&(veld_link_options){sizeof(veld_link_options), .inputs = &input, 1, .toolchain = &toolchain}, NULL);
}
END
client_works() {
    rm -f a.out
    LD_LIBRARY_PATH=$prefix/lib "$1"
    prints hello ./a.out
}
export PKG_CONFIG_PATH=$prefix/lib/pkgconfig
read -ra flags < <(pkg-config --cflags --libs veld)
link_c by-pkg-config client/client.c "${flags[@]}"
client_works ./by-pkg-config
read -ra flags < <(pkg-config --cflags --libs --static veld)
link_c static-by-pkg-config client/client.c -static "${flags[@]}"
client_works ./static-by-pkg-config

cat >client/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.25)
project(client C)
find_package(veld 0.1 REQUIRED)
add_link_options(-B${VELD_LINKER_DIRECTORY})
foreach(kind shared static)
  add_executable(${kind} client.c)
  target_link_libraries(${kind} veld::${kind})
endforeach()
END
succeeds cmake -S client -B built -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
succeeds cmake --build built
for kind in shared static; do
    assert_linker built/$kind
    client_works built/$kind
done

PATH=$prefix/bin:$PATH
# shellcheck source=../../../packaging/veld.bash
. "$prefix/share/bash-completion/completions/veld"
by_bash() {
    COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
    _veld_complete "$1" "${*: -1}" "${*: -2:1}"
    echo "${COMPREPLY[*]}"
}
# zsh's own _describe needs a terminal, so this one lists what it would offer.
by_zsh() {
    # shellcheck disable=SC2016 # zsh expands these.
    zsh -fc 'fpath=($1); shift; words=("$@") CURRENT=$# PREFIX=$@[-1] service=$1
        compset() { false }; _files() { }; _describe() { print -r -- ${(ou)${(M)${${(P)2}%%:*}:#$PREFIX*}} }
        autoload _veld; _veld' zsh "$prefix/share/zsh/site-functions" "$@"
}
for shell in by_bash by_zsh; do
    same --gc-sections "$($shell ld.veld --gc-s)"
    same -dT "$($shell ld.veld -dT)"
    same noexecstack "$($shell ld.veld -z noexec)"
    same elf_i386 "$($shell ld.veld -m elf_i3)"
    same inspect "$($shell veld insp)"
    same '--static --static-library --static-pie' "$($shell veld link --stat)"
done
