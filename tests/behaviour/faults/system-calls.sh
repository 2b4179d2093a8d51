# tags: slow
veld_only
only_on x86_64
needs strace
if is_sanitized; then does_not_apply "a sanitizer cannot be traced"; fi
fail_each() { "$PYTHON" "$ROOT/tests/faults/system_calls.py" "$LINKER" --no-fork "$@"; }

# The data is large enough to be mapped, and for the old output to be reused.
compile start.c -fPIE <<<'int value(void); char big[300000] = {1}; void _start(void) { value(); }'
archive libvalue.a <<<'int value(void) { return 1; }'
mkdir out
link_direct out/exe start.o libvalue.o -e value
echo 'start.o -L. -lvalue' >arguments
fail_each @arguments -o out/exe --build-id
