# --linker hands the job to a driver or a linker, with each word as that kind needs it.
veld_only
only_on x86_64
needs ld.bfd clang-22
compile_hello
# shellcheck disable=SC2016 # No shell may expand it.
odd='$(touch expanded), "quoted"'
for tool in gcc clang-22 ld.bfd; do
    "$LINKER" link --linker $tool hello.o --link-arg -rpath --link-arg "$odd" -o "by $tool"
    prints hello "./by $tool"
    lacks 'veld' readelf -p .comment "by $tool"
    succeeds readelf -d "by $tool"
    says "[$odd]"
done
absent expanded
recompile hello.c ir.o -flto
fails "$LINKER" link ir.o
says 'veld link --linker gcc'
"$LINKER" link --linker gcc ir.o -o optimised
prints hello ./optimised
recompile hello.c hello32.o -m32
"$LINKER" link --linker gcc hello32.o -o i386
prints hello ./i386
has "^$LINKER -m elf_x86_64 .* --threads=3\$" "$LINKER" link --linker "$LINKER" --verbose --threads 3 hello.o
has ' -shared .*-Xlinker --no-undefined -nostartfiles -nolibc ' "$LINKER" link --linker true --verbose --shared --nocrt --nolibc hello.o

compile_value_printer
fails "$LINKER" link --linker ld.bfd main.o -o broken
says "undefined reference to \`value'" 'ld.bfd failed with status 1'
fails "$LINKER" link --linker gcc --incremental hello.o
says "needs veld's own linker"
fails "$LINKER" link --linker nonesuch main.o
says 'cannot find the linker nonesuch on PATH'
fails "$LINKER" link --linker ./main.c main.o
says 'cannot run ./main.c: Permission denied'
