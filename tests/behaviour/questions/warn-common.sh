compile_start
compile small.c -g -fcommon <<<'char shared[4], alone;'
compile large.c -g -fcommon <<<$'\nchar shared[8];'
compile defined.c <<<'char shared[8] = {1};'
silently ld start.o small.o large.o
silently ld start.o small.o --warn-common
succeeds ld start.o small.o large.o --warn-common
says 'multiple common'
veld_says 'defined at small.c:1 ' '(common, 4 bytes)' 'defined at large.c:2 ' '(common, 8 bytes)'
succeeds ld start.o small.o defined.o --warn-common
says overrid
fails ld start.o small.o large.o --warn-common --fatal-warnings
if ! linker_is bfd; then silently ld start.o small.o large.o --warn-common --no-warn-common; fi
