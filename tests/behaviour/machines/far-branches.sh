# Branches reach code that a script puts far away, in both directions, and scripts' bounds stay tight.
# tags: freestanding
only_on aarch64 arm ppc64le ppc64
cat >far.ld <<'END'
SECTIONS {
  .text 0x100000 : { *(.text .text.*) table_start = .; KEEP(*(.table)) table_end = .; }
  .data : ALIGN(0x10000) { *(.data* .rodata* .opd .got .toc .bss*) }
  .far 0x20100000 : { *(.far) }
  /DISCARD/ : { *(.ARM.exidx*) }
}
END
cat >far.c <<'END'
int near(int), other(int);
__attribute__((section(".far"), noinline)) int far(int x) { return near(x + 1) + 1; }
__attribute__((section(".far"))) int far_tail(int x) { return near(x + 2); }
END
cat >near.c <<'END'
int far(int), far_tail(int);
__attribute__((section(".table"), used)) const int entry = 1;
extern const int table_start[], table_end[];
int near(int x) { return 2 * x; }
__attribute__((noinline)) static int tail(int x) { return far(x); }
int value(void) { return far(1) + far_tail(2) + tail(3) + (table_end - table_start); }
END
variants=('')
case $TARGET in
arm) variants=('-marm' '-mthumb' '-mthumb -march=armv6-m' '-mthumb -march=armv5te' '-mthumb -march=armv4t' '-marm -march=armv4t') ;;
ppc64le) variants=('' -mcpu=power10) && export QEMU_CPU=power10 ;;
esac
for variant in "${variants[@]}"; do
    read -ra flags <<<"$variant"
    if on_target arm; then flags+=(-mfloat-abi=soft); fi
    bare_compile_reporter "${flags[@]}"
    bare_recompile far.c far.o -fno-pic "${flags[@]}"
    # The other side has the other instruction set, or uses the TOC where this one does not.
    if [[ $variant != *v6-m ]]; then flags=("${flags[@]/-mthumb/-marm}"); fi
    bare_recompile near.c near.o -fno-pic "${flags[@]/power10/power8}"
    for option in --no-relax --pic-veneer; do
        link_direct exe -T far.ld report.o near.o far.o "$option"
        prints 23 ./exe
    done
done
if linker_is veld; then has __far_veneer llvm-nm-22 exe; fi
