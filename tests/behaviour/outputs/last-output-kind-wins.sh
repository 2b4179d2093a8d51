not_with lld "rejects -shared with -pie"
compile_start
link_direct out -pie -shared start.o
lacks 'FLAGS_1.*PIE' readelf -d out
link_direct out -shared -pie start.o
has 'FLAGS_1.*PIE' readelf -d out
link_direct out -pie -no-pie start.o
has 'Type: +EXEC' readelf -h out
