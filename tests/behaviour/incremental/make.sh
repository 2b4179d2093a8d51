needs make
only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
compile_value_printer
cat >Makefile <<'EOF'
CFLAGS = -g
LDFLAGS = -B$(LINKER_DIR) -Wl,--incremental-explain,--gc-sections
exe: main.o libvalue.a
	$(CC) $(LDFLAGS) -o $@ $^
libvalue.a: value.o
	rm -f $@ && $(AR) rcs $@ $^
EOF
# builds NUMBER NOTE-REGEX
builds() {
    sleep 0.02
    echo "int value(void) { return $1; }" >value.c
    VELD_INCREMENTAL=1 MAKEFLAGS='' succeeds make CC=gcc
    noted "$2"
    prints "$1" ./exe
    make --question || fail "make would link again"
}
builds 1 'full link'
assert_linker exe
builds 2 "$PATCHED"
builds 2 reused
builds 3 "$PATCHED"
