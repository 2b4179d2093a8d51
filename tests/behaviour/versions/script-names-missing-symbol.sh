compile_hello
echo 'V1 { global: not_here; nor_these_*; local: *; };' >versions.map
fails cc -o libhello.so -shared hello.o -Wl,--version-script=versions.map,--no-undefined-version
says not_here
link_c libhello.so -shared hello.o -Wl,--version-script=versions.map,--no-undefined-version,--undefined-version
not_with lld "complains by default"
silently link_c exe hello.o -Wl,--version-script=versions.map,--fatal-warnings
prints hello ./exe
