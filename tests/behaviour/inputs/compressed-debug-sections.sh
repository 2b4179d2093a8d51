# tags: threaded
compile_value_printer -g
compile value.c -g -fPIE <<'EOF'
struct record { int a_long_member_name_1, a_long_member_name_2, a_long_member_name_3, a_long_member_name_4; } record;
int value(void) { return 42 + record.a_long_member_name_1; }
EOF
link_c plain main.o value.o
readelf --debug-dump=info,line plain >expected
for format in zlib zstd; do
    objcopy "--compress-debug-sections=$format" value.o packed.o
    has '\.debug_str .* MSC ' readelf -S packed.o
    link_c exe main.o packed.o
    prints 42 ./exe
    lacks '\.debug.* [A-Z]*C ' readelf -S exe
    readelf --debug-dump=info,line exe >actual
    same_bytes expected actual
done
