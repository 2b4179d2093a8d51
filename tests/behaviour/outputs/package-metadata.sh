veld_only
compile_hello
link_c exe hello.o -Wl,--package-metadata='%7B"type":"déb"%[comma]%[space]%[quot]cost%[quot]:"100%"%[rbrace]'
has 'Packaging Metadata: \{"type":"déb", "cost":"100%"\}$' readelf -n exe
has '^ +[0-9]+ .*\.note\.package' readelf -l exe
prints hello ./exe
compile_start
link_direct exe start.o --package-metadata={} --package-metadata=
lacks note.package readelf -S exe
fails ld -o exe hello.o --package-metadata=a%00b
says %00

cc -o exe hello.o -Wl,--disable-linker-version
lacks veld readelf -p .comment exe
link_c exe hello.o -Wl,--disable-linker-version,--enable-linker-version
