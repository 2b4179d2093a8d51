# tags: threaded
compile_hello -g
link_c expected hello.o
size=$(stat -c %s expected)
for old_size in 100 "$size" $((size * 3)); do
    head -c "$old_size" /dev/zero | tr '\0' '\377' >exe
    link_c exe hello.o
    same_bytes expected exe
    prints hello ./exe
done
link_c exe -static hello.o
link_c exe hello.o
same_bytes expected exe
same 'exe expected hello.c hello.o' "$(shopt -s dotglob && echo *)"
