not_with lld "has a format of its own"
compile_start
mkdir maps bin
ld start.o -o bin/out -Map=plain
has '^ \.text +0x[0-9a-f]+ +0x[0-9a-f]+ start\.o$' cat plain
cp bin/out with-map

ld start.o -o bin/out -M >printed
ld start.o -o bin/out -Map=- >dashed
ld start.o -o bin/out -Map=maps
ld start.o -o bin/out -Map=%
ld start.o -o bin/out -Map=%.txt
for map in printed dashed maps/out.map bin/out.map bin/out.txt; do same_bytes plain "$map"; done

silently ld start.o -o bin/out
same_bytes with-map bin/out

# The table goes with the map if there is one.
succeeds ld start.o -o bin/out --cref
says 'Cross Reference Table'
lacks 'Memory Configuration' cat messages
silently ld start.o -o bin/out --cref -Map=both
has '^_start +start\.o$' cat both

fails ld start.o -o refused -Map=missing/map
says missing/map
absent refused
