compile_start
succeeds ld -o exe start.o -z no-such-keyword
says warning no-such-keyword
assert_linker exe

not_with bfd "warns before it has read --fatal-warnings"
fails ld -o fatal start.o -z no-such-keyword --fatal-warnings
absent fatal
