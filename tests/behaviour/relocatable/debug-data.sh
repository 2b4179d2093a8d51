# Debug data, compressed or not, still describes each part.
for name in a b; do
    printf '#include <stddef.h>\nint function_%s(int argument_%s)\n{\n    return argument_%s;\n}\n' "$name"{,,} >"$name.c"
done
compile_start
for compression in none zlib; do
    recompile a.c a.o -g3 -gz=$compression
    recompile b.c b.o -g3 -gz=$compression
    link_direct joined.o -r a.o b.o
    lacks '\.debug_.* [A-Z]*C[A-Z]* ' readelf -S joined.o
    link_direct indirect start.o joined.o
    has 'b\.c:3' addr2line -e indirect "$(address_of indirect function_b)"
    has 'DW_AT_name.*argument_b' readelf --debug-dump=info joined.o
    # The second file's macros import the first one's copy of a group.
    readelf --debug-dump=macro indirect | awk '/DW_MACRO_import/ { print $NF }' | sort | uniq -c >imports
    has '^ +2 0x' cat imports
    lacks '^ +[^2 ] | 0$' cat imports
done
