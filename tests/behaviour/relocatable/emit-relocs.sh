# The kept records agree with the linked bytes: in code, merged strings, unwind tables and debug data.
only_on x86_64 i386 x32
for name in a b; do
    compile "$name.cc" -g -O1 -fno-pic -ffunction-sections <<END
extern "C" int puts(const char *);
__attribute__((noinline)) inline void raise() { throw 1; }
static const char *volatile texts[] = {"both", "only $name"};
void unused_$name() { puts("never"); }
void $name() { try { raise(); } catch (int) { puts(texts[0]), puts(texts[1]), puts("end"); } }
END
done
compile main.cc -fno-pic <<<'void a(), b(); int main() { a(), b(); }'
for option in --no-gc-sections --gc-sections -x; do
    link_cxx exe -no-pie main.o a.o b.o -Wl,--emit-relocs,$option
    prints $'both\nonly a\nend\nboth\nonly b\nend' ./exe
    succeeds "$PYTHON" "$ROOT/tests/behaviour/relocatable/recompute.py" exe
    says address distance debug
    for section in text data eh_frame debug_info; do has "\.rela?\.$section " readelf -S exe; done
    lacks 'Warning|Error' readelf -a exe
done

# The loaded image is that of a link without the option.
not_with bfd 'loads other bytes with the option'
link_cxx plain -no-pie main.o a.o b.o -Wl,-x,--build-id=none
link_cxx kept -no-pie main.o a.o b.o -Wl,-x,--build-id=none,-q
objcopy -O binary plain plain.bin
objcopy -O binary kept kept.bin
same_bytes plain.bin kept.bin
