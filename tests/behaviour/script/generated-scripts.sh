# tags: slow
veld_only
only_on x86_64
needs ld.bfd
"$PYTHON" "$ROOT/scripts/prove-layout" --linker "$LINKER" --count 60
