veld_only
only_on x86_64
fail_each() {
    rm -rf out
    mkdir out
    "$BUILD/faults/allocations" "$@"
}
compile start.cc -fPIC -g -ffunction-sections <<'END'
extern "C" int value(), other();
inline int twice() { try { return value() * 2; } catch (...) { return 0; } }
__thread int own;
extern "C" void _start() { own = twice() + other() + "text"[own]; }
END
archive libvalue.a -g <<<'int value(void) { return 1; }'
shared libother.so -nostdlib <<<'int other(void) { return 2; }'
echo 'V1 { global: _start; local: *; };' >versions
echo 'SECTIONS { .text : { *(.text*) } . = ALIGN(4096); .data : { *(.data*) } }' >script

fail_each -shared start.o -L. -lvalue -lother --version-script=versions --gc-sections --icf=all --build-id \
    --eh-frame-hdr --gdb-index --compress-debug-sections=zlib --threads=2
fail_each -r start.o libvalue.o -T script -M
# This one fails, with hints and source lines.
fail_each start.o -L.
