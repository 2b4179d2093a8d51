# An option that would change the output is never accepted and ignored.
veld_only
compile_start
fails ld -o exe start.o --split-by-file
says 'unsupported option' --split-by-file
absent exe
