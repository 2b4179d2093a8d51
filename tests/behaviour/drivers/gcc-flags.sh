# What gcc passes to the linker for its common flags.
compile_hello -g
for flags in -rdynamic -s -pthread '-O2 -static-libgcc' -shared-libgcc -Wl,-O1,--sort-common,--as-needed,-z,relro,-z,now; do
    read -ra words <<<"$flags"
    link_c exe hello.o "${words[@]}"
    prints hello ./exe
done
