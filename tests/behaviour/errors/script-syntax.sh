compile_start
printf 'INPUT(start.o)\n\nGROUP(start.o\n' >unclosed.ld
fails ld -o exe unclosed.ld
says unclosed.ld
printf 'V1 {\n  global:\n    one two;\n};\n' >broken.map
fails ld -o exe -shared start.o --version-script=broken.map
says broken.map:3
printf '/* never closed' >comment.ld
fails ld -o exe start.o comment.ld
veld_says comment.ld
absent exe
