compile_hello
link_c exe hello.o
has 'GNU_STACK.* RW ' readelf -l exe
link_c exe hello.o -Wl,-z,execstack
has 'GNU_STACK.* RWE ' readelf -l exe
prints hello ./exe
link_c exe hello.o -Wl,-z,stack-size=0x300000
holds "$(segment_field exe GNU_STACK memory_size) == 0x300000"

not_with bfd "takes an object with no stack note to need an executable stack"
objcopy -R .note.GNU-stack hello.o
link_c exe hello.o
has 'GNU_STACK.* RW ' readelf -l exe
