# Go's tools look for their note and build information after an external link.
compile_hello
compile notes.s <<'EOF'
.section .note.go.buildid,"a",%note
.balign 4
.long 4, 8, 4
.ascii "Go\0\0build-id"
.section .note.unloaded,"",%note
.balign 4
.long 4, 4, 1
.ascii "Off\0disk"
.section .go.buildinfo,"aw"
.balign 16
.asciz "build information"
EOF
link_c exe hello.o notes.o
prints hello ./exe
has 'build information' readelf -p .go.buildinfo exe
has 'Go +0x00000008' readelf -n exe
has 'Off +0x00000004' readelf -n exe
same 2 "$(readelf -l exe | grep -c note.go.buildid)"
lacks note.unloaded readelf -l exe
holds "$(section_field exe .note.unloaded address) == 0"
