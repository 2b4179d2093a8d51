# Layout takes no more of the file than GNU ld's does. What follows it differs: .comment names the linker.
veld_only
only_on x86_64 i386
needs ld.bfd
compile_hello
for kind in -pie -no-pie; do
    link_c exe "$kind" -s hello.o
    prints hello ./exe
    cc -fuse-ld=bfd -o theirs "$kind" -s hello.o
    holds "$(section_field exe .comment offset) <= $(section_field theirs .comment offset)"
    holds "$(readelf -S exe | grep -c '^ *\[') <= $(readelf -S theirs | grep -c '^ *\[')"
    [[ $kind != -pie ]] || holds "$(stat -c %s exe) <= $(stat -c %s theirs)"
done
