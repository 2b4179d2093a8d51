veld_only
compile_start
if [[ $(readelf -h start.o) == *'little endian'* ]]; then own=-EL other=-EB; else own=-EB other=-EL; fi
link_direct exe start.o "$other" "$own"
fails ld -o exe start.o "$other"
says 'other byte order'
