compile_hello
link_c exe hello.o -Wl,-z,max-page-size=0x200000
prints hello ./exe
holds "$(segment_field exe LOAD alignment) == 0x200000"
for layout in separate-code noseparate-code; do
    link_c exe hello.o "-Wl,-z,$layout"
    prints hello ./exe
    lacks 'LOAD.* RWE ' readelf -l exe
done
