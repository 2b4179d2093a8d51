# Only the survivor's debug entry claims the folded code, but a breakpoint can be set on the lines of either.
not_with bfd "does not fold"
native_only
needs gdb llvm-dwarfdump-22
compile first.c -g -ffunction-sections <<<'int first(int n) { return n + 1; }'
compile second.c -g -ffunction-sections <<'END'
int first(int);
int second(int n) { return n + 1; }
int main(void) { return second(first(-2)); }
END
link_c exe first.o second.o -Wl,--icf=all
prints '' ./exe
same "$(address_of exe first)" "$(address_of exe second)"
has 'DW_AT_low_pc.*0x0+\)' llvm-dwarfdump-22 --name=second exe
has "second.c +2 +$(printf '%#x' "$(address_of exe first)")" readelf --debug-dump=decodedline exe
has 'first \(n=-2\)' gdb -nx -batch -ex 'break first' -ex run exe
