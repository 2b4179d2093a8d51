veld_only
compile_start
mv start.o ./-shared
link_direct exe -- -shared
has 'Type: +EXEC' readelf -h exe
