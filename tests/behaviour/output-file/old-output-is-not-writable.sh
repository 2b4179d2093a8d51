compile_start
link_direct expected start.o
echo old >exe
chmod 444 exe
confined=()
if ((EUID == 0)); then
    chown 65534 exe
    confined=(setpriv --bounding-set=-dac_override)
fi
"${confined[@]}" "$LINKER" -m "$TARGET_EMULATION" -o exe start.o
same_bytes expected exe
[[ -x exe ]] || fail "the output is not executable"
