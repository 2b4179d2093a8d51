# tags: slow
only_on x86_64
compile main.c -g -fPIE -fsanitize=address <<'EOF'
int puts(const char *), table[4];
int main(int argc, char **argv) {
    table[argc + 2] = 1;
    puts("in bounds");
}
EOF
for runtime in -fsanitize=address -static-libasan; do
    link_c exe -fsanitize=address "$runtime" main.o -Wl,--gc-sections
    ASAN_OPTIONS=detect_leaks=0 prints 'in bounds' ./exe
    ASAN_OPTIONS=detect_leaks=0 fails ./exe past-the-end
    says global-buffer-overflow main.c:3 "'table'"
done
