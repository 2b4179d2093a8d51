# tags: slow
needs cmake ninja
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
mkdir source
cat >source/main.c <<<'int printf(const char *, ...), part(void), value(void); int main(void) { printf("%d %d\n", part(), value()); }'
echo 'int part(void) { return 1; }' >source/part.c
echo 'int value(void) { return 1; }' >source/value.c
cat >source/CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.13)
project(loop C)
add_link_options(-B$ENV{LINKER_DIR} LINKER:--incremental,--incremental-explain)
add_library(part STATIC part.c)
add_library(value SHARED value.c)
add_executable(exe main.c)
target_link_libraries(exe part value)
EOF
succeeds cmake -S source -B out -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_C_COMPILER=gcc
succeeds ninja -C out
assert_linker out/exe
prints '1 1' out/exe

# change NAME NUMBER
change() {
    sleep 0.02
    echo "int $1(void) { return $2; }" >"source/$1.c"
}
for number in 2 3; do
    change part "$number"
    succeeds ninja -C out
    noted "$PATCHED"
    prints "$number 1" out/exe
done
change value 4
succeeds ninja -C out value
noted "$PATCHED"
succeeds ninja -C out
noted "(reused|$PATCHED)"
prints '3 4' out/exe
has 'no work to do' ninja -C out
