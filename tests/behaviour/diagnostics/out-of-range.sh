veld_only
only_on x86_64
compile far.c -g -fno-pic <<<$'extern char distant[];\nchar *_start(void) { return distant; }'
compile data.c -g <<<$'\n\nchar distant[4] = {1};'
fails ld far.o data.o -Tdata=0x200000000
says 'against distant out of range: 8589934592 is not in [0, 4294967295]' \
    'referenced by far.c:2 ' 'defined at data.c:3 ' '-mcmodel=medium'
