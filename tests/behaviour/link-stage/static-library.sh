# --static-library gives the bytes that `ar rcsD` does, and --archiver has a real one do it.
veld_only
mkdir folder
compile folder/a-name-of-more-than-fifteen-letters.c -fcommon <<<'int common, strong = 1; static int local; __attribute__((weak)) int weak(void) { return local; }'
compile value.c <<<'int weak(void); __attribute__((visibility("hidden"))) int value(void) { return 7 + weak(); }'
compile fifteen-chars.c </dev/null
printf x >>value.o
for members in 'value.o' 'fifteen-chars.o' 'folder/a-name-of-more-than-fifteen-letters.o fifteen-chars.o value.o'; do
    read -ra objects <<<"$members"
    rm -f expected.a
    ar rcsD expected.a "${objects[@]}"
    PATH='' "$LINKER" link --static-library "${objects[@]}" -o libours.a
    same_bytes expected.a libours.a
    "$LINKER" link --static-library "${objects[@]}" --archiver "${TARGET_TOOL_PREFIX}ar" -o libtheirs.a
    same_bytes expected.a libtheirs.a
done
compile_value_printer
veld_link main.o -L. -lours -o app
prints 7 ./app
"$LINKER" link --static-library libours.a -o libagain.a
same_bytes libours.a libagain.a

refuses() {
    fails "$LINKER" link --static-library -o refused.a "${@:2}"
    says "$1"
    absent refused.a
}
refuses 'app cannot go in a static library' app
refuses 'main.c: is text' main.c
refuses 'made of files alone' main.o -lm
refuses 'takes no linker options' main.o --strip
refuses 'false failed with status 1' main.o --archiver false
refuses 'cannot find the archiver nonesuch' main.o --archiver nonesuch
recompile main.c lto.o -flto
refuses "lto.o holds a compiler's IR" lto.o
same '' "$(find . -name '*.tmp')"
