# A damaged object is loaded or refused, and never crashes its host. None of its code is called.
veld_only
only_on x86_64
compile plugin.c -fPIE -O1 <<'END'
extern char **environ;
void host_log(const char *);
extern struct _IO_FILE *stderr;
__thread long calls = 1;
long (*table[])(long) = {0};
long step(long x) { host_log(environ[0]); return x + calls++ + !stderr + !table[0]; }
END
cat >load <<END
#!/bin/sh
"$BUILD/examples/jit_host" "\$1" absent 0 2>said
status=\$?
[ \$status = 1 ] || exit \$status
grep -q 'does not define absent' said && exec touch "\$3"
echo error >&2
exit 1
END
chmod +x load
DAMAGE_CASES=${DAMAGE_CASES:-60} "$PYTHON" "$ROOT/tests/behaviour/errors/damage.py" plugin.o ./load
