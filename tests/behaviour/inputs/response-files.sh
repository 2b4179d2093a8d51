compile_start
mkdir 'a folder'
compile 'a folder/one.c' <<<'int one = 1;'
compile "it's.c" <<<'int two = 2;'
compile 'th"ree.c' <<<'int three = 3;'
compile 'fo ur.c' <<<'int four = 4;'
cat >outer.rsp <<'EOF'
start.o   'a folder/one.o'

@inner.rsp @empty.rsp
EOF
printf '%s' "\"it's.o\" \"th\\\"ree.o\" fo\\ ur.o" >inner.rsp
: >empty.rsp
link_direct exe @outer.rsp
for name in one two three four; do has "D $name" nm exe; done
