veld_only
needs ld.bfd
compile_hello
for kind in -pie -no-pie; do
    link_c exe "$kind" -s hello.o
    prints hello ./exe
    cc -fuse-ld=bfd -o theirs "$kind" -s hello.o
    holds "$(stat -c %s exe) <= $(stat -c %s theirs)"
done
