# The less common options for platforms, libraries and the image do what they do in ld64.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
REFERENCES=ld64
macho_compile empty.s </dev/null
echo '!<arch>' >nothing.a
for setting in macos:11.0:macos ios:15.0:ios ios_simulator:15.0:iossim maccatalyst:15.0:macCatalyst tvos:15.0:tvos watchos:8.0:watchos; do
    IFS=: read -r option version platform <<<"$setting"
    bare_ld64 -arch arm64 "-${option}_version_min" "$version" -sdk_version 17.1 -dylib nothing.a -o libempty.dylib \
        -install_name /usr/lib/system/libempty.dylib
    has "platform $platform.* sdk 17.1 minos $version" xargs <<<"$(otool --private-headers libempty.dylib)"
done

# Older systems have a command each, which does not tell a simulator from a device.
for setting in arm64:ios:IPHONEOS x86_64:tvos-simulator:TVOS; do
    IFS=: read -r arch platform command <<<"$setting"
    old=(-arch "$arch" -platform_version "$platform" 11.0 11.0 -dylib -install_name /usr/lib/system/libold.dylib)
    bare_ld64 "${old[@]}" nothing.a -o libold.dylib
    has "LC_VERSION_MIN_$command" otool --private-headers libold.dylib
    silently bare_ld64 "${old[@]}" libold.dylib
    ARCH=$arch refuses 'libold.dylib is built for' -dylib libold.dylib
done

macho_hello
macho_value_printer
mkdir Kit.framework
macho_dylib libvalue.dylib <<<'int value(void) { return 1; }'
macho_link Kit.framework/Kit -dylib libvalue.o
macho_link exe hello.o -L. -F. -needed-lvalue -needed_framework Kit -dead_strip_dylibs
has 'libvalue.*Kit' xargs <<<"$(otool --dylibs-used exe)"
macho_link libup.dylib -dylib hello.o -L. -F. -upward-lvalue -upward_framework Kit
same 2 "$(otool --private-headers libup.dylib | grep -c LC_LOAD_UPWARD_DYLIB)"
macho_link libouter.dylib -dylib hello.o -F. -reexport_framework Kit
links_and_prints 1 main.o libouter.dylib
fails ld64 main.o libvalue.o -Z
says -lSystem

macho_archive libmembers.a libvalue.o
macho_link libhiding.dylib -dylib main.o -load_hidden libmembers.a
same _main "$(macho_exports libhiding.dylib)"
macho_compile asks.s <<<'.linker_option "-lmembers"'
refuses _value main.o asks.o -L. -ignore_auto_link

# A public library that another re-exports is named directly, unless that is turned off.
# ld64 also prepares what goes in /usr/lib for the system's shared cache.
MACHO_IGNORE=header macho_link elsewhere.dylib -dylib libvalue.o -install_name /usr/lib/libpublic.dylib
macho_link libfront.dylib -dylib empty.o -reexport_library elsewhere.dylib
refuses -dylib_file main.o libfront.dylib
macho_link exe main.o libfront.dylib -dylib_file /usr/lib/libpublic.dylib:elsewhere.dylib
has '_value from /usr/lib/libpublic' macho_show exe binds
macho_link exe main.o libfront.dylib -dylib_file /usr/lib/libpublic.dylib:elsewhere.dylib -no_implicit_dylibs
has '_value from libfront' macho_show exe binds

macho_link libprivate.dylib -dylib libvalue.o -allowable_client Friend
refuses 'allowed clients' main.o libprivate.dylib
links_and_prints 1 main.o libprivate.dylib -client_name Friend

macho_compile start.c -g <<<'__attribute__((constructor)) static void start(void) { printf("first "); }'
links_and_prints 'first hello' hello.o start.o -no_data_const -no_compact_unwind -dyld_env DYLD_LIBRARY_PATH=/lib -reproducible
lacks '__DATA_CONST|__unwind_info' macho_show exe sections
has 'DYLD_LIBRARY_PATH=/lib' otool --private-headers exe
has '^0+ - .* OSO' llvm-nm-22 -a exe

ARCH=x86_64 MACOS=11.0
macho_compile start.c <<<'__attribute__((constructor)) static void start(void) { printf("first "); }'
macho_hello --target=x86_64h-apple-macos11
llvm-lipo-22 -create hello.o -output haswell.o
REFERENCES='' links_and_prints 'first hello' haswell.o start.o -init_offsets -no_compact_unwind
has '__init_offsets.*__eh_frame' xargs <<<"$(otool --section-headers exe)"
