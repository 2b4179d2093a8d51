# Whichever system call of a patch fails, or is interrupted, the program is the old one, the new one or gone.
# tags: slow
veld_only
only_on x86_64
needs strace
if is_sanitized; then does_not_apply "a sanitizer cannot be traced"; fi
compile start.c <<<'int value(void); void _start(void) { asm("syscall" :: "a"(60), "D"(value())); }'
compile old.c <<<'int value(void) { return 1; }'
compile new.c <<<'int number = 2; int value(void) { return number; }'
command=("$LINKER" --no-fork --incremental start.o value.o -o out/exe)
PREPARE="cp old.o value.o && ${command[*]@Q} && cp new.o value.o"
mkdir out
eval "$PREPARE"
succeeds "${command[@]}" --incremental-explain
says patched
rm out/*
eval "$PREPARE"
PREPARE=$PREPARE "$PYTHON" "$ROOT/tests/faults/system_calls.py" "${command[@]}"
