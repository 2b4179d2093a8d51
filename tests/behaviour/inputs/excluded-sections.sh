compile_hello
compile extra.s <<'EOF'
.section .for_the_compiler,"e"
.byte 1
.section .for_tools,""
.asciz "kept as it is"
EOF
link_c exe hello.o extra.o
prints hello ./exe
lacks for_the_compiler readelf -S exe
has 'kept as it is' readelf -p .for_tools exe
