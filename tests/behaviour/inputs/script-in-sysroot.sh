# An absolute path in a script that lies inside the sysroot is under the sysroot too.
mkdir -p root/usr/lib root/real
compile start.c -fPIE <<<'int value(void); int _start(void) { return value(); }'
archive root/real/libreal.a <<<'int value(void) { return 42; }'
echo 'GROUP(/real/libreal.a)' >root/usr/lib/libvalue.so
link_direct exe "--sysroot=$PWD/root" start.o -Lroot/usr/lib -lvalue
has 'T value' nm exe

cp root/usr/lib/libvalue.so outside.ld
fails ld -o exe "--sysroot=$PWD/root" start.o outside.ld
says /real/libreal.a
