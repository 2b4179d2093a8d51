# Configure scripts learn about an option by trying it.
compile_start
fails ld -o exe start.o --no-such-option
says --no-such-option
veld_says 'unknown option'
absent exe

fails ld start.o -o
veld_says -o
fails ld -o exe start.o --hash-style=bogus
says bogus
fails ld -o exe start.o -m no_such_machine
says no_such_machine
fails ld -o exe
says 'no input files'
