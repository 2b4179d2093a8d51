# A stripped PIE is no larger than GNU ld's. Any other program is no larger up to .comment, which names the linker.
veld_only
only_on x86_64 i386
needs ld.bfd
compile_hello
for kind in -pie -no-pie; do
    link_c exe "$kind" -s hello.o
    prints hello ./exe
    cc -fuse-ld=bfd -o theirs "$kind" -s hello.o
    holds "$(readelf -S exe | grep -c '^ *\[') <= $(readelf -S theirs | grep -c '^ *\[')"
    if [[ $kind == -pie ]]; then
        holds "$(stat -c %s exe) <= $(stat -c %s theirs)"
    else
        holds "$(section_field exe .comment offset) <= $(section_field theirs .comment offset)"
    fi
done
