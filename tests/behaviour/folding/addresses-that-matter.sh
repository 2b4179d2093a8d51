# --icf=safe keeps apart the functions whose addresses are taken, and neither mode joins constants that
# the program could tell apart. Clang lists those symbols; for other objects the relocations show them.
not_with bfd "does not fold"
only_on x86_64 i386
needs clang-22
cat >functions.c <<'END'
int called_1(int n) { return n * 3; }
int called_2(int n) { return n * 3; }
int taken_1(int n) { return n * 5; }
int taken_2(int n) { return n * 5; }
const int compared_1[] = {1, 2, 3}, compared_2[] = {1, 2, 3};
const int unnamed_1[] = {4, 5, 6}, unnamed_2[] = {4, 5, 6};
int *const pointer_1[] = {0, (int *)compared_1}, *const pointer_2[] = {0, (int *)compared_1};
END
cat >main.c <<'END'
int printf(const char *, ...), called_1(int), called_2(int), taken_1(int), taken_2(int);
extern const int compared_1[], compared_2[], unnamed_1[], unnamed_2[];
extern int *const pointer_1[], *const pointer_2[];
const void *volatile seen[] = {taken_1, taken_2, compared_1, compared_2};
int main(void) {
    printf("%d %d %d %d\n", called_1(1) + called_2(2), unnamed_1[0] + unnamed_2[2] + pointer_1[1][0] + pointer_2[1][1],
           seen[0] == seen[1], seen[2] == seen[3]);
}
END
read -ra flags <<<"$TARGET_FLAGS -O1 -fPIE -ffunction-sections -fdata-sections"
for name in functions main; do
    clang-22 "${flags[@]}" -c $name.c -o listed-$name.o
    recompile $name.c plain-$name.o "${flags[@]}"
done
joined() { [[ $(address_of exe "$1_1") == "$(address_of exe "$1_2")" ]]; }
check() { # EXPECTED JOINED-NAMES ARG...
    link_c exe -pie "${@:3}"
    prints "$1" ./exe
    same "$2" "$(for name in called unnamed pointer; do if joined $name; then echo $name; fi; done | xargs)"
}
check '9 13 0 0' 'called unnamed pointer' listed-{main,functions}.o -Wl,--icf=safe
check '9 13 1 0' 'called unnamed pointer' listed-{main,functions}.o -Wl,--icf=all
check '9 13 1 0' called plain-main.o listed-functions.o -Wl,--icf=all
check '9 13 0 0' '' listed-{main,functions}.o -Wl,--icf=safe,--export-dynamic
check '9 13 1 1' 'called unnamed pointer' plain-{main,functions}.o -Wl,--icf=all,--ignore-data-address-equality

not_with lld "takes every address as significant in an object without the list"
check '9 13 0 0' called plain-{main,functions}.o -Wl,--icf=safe
# This renumbers the symbols, and so leaves the list stale.
objcopy --add-symbol extra=0,local listed-main.o stale-main.o
check '9 13 0 0' called stale-main.o listed-functions.o -Wl,--icf=safe
