# veld linked by veld links itself to the same bytes.
# tags: threaded slow
only_on x86_64
veld_only
needs ninja
[[ -f $BUILD/build.ninja ]] || does_not_apply "veld was not built with Ninja"
command=$(ninja -C "$BUILD" -t commands -s veld | sed -E 's/^: && //; s/ && .*//')
[[ $command == *' -o veld '* ]] || fail "cannot find the output in: $command"

# relink LINKER-FOLDER OUTPUT-FOLDER
relink() {
    mkdir "$2"
    (cd "$BUILD" && COMPILER_PATH=$1 OUTPUT=$2/ld bash -c "${command/ -o veld / -o \"\$OUTPUT\" }")
    assert_linker "$2/ld"
}
relink "$LINKER_DIR" "$PWD/first"
relink "$PWD/first" "$PWD/second"
same_bytes first/ld second/ld

compile_hello
LINKER_DIR=$PWD/second link_c exe hello.o
prints hello ./exe
