not_with bfd "uses its default target"
compile_start
link_direct expected start.o
link_with "$LINKER" exe start.o
same_bytes expected exe
echo 'INPUT(start.o)' >script
link_with "$LINKER" exe script
same_bytes expected exe
