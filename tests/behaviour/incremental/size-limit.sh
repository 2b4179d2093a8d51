# A relink that cannot write either says so or has no need to, and never leaves a wrong program.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
limited() (trap '' XFSZ && ulimit -f "$1" && relink)
for blocks in 1 8 32 64 128; do
    set_value 1
    succeeds relink
    cp -p exe before
    edit value.c <<<"char table[4000] = {$blocks}; int value(void) { return *table & 255; }"
    # A second name for the output makes veld write a copy.
    if ((blocks == 32)); then ln exe second-name; fi
    status=0
    limited "$blocks" >messages 2>&1 || status=$?
    if ((status == 0)); then
        verify "$blocks"
    else
        says 'too large'
        if [[ -e exe ]]; then
            same_bytes before exe
            same "$(stat -c %y before)" "$(stat -c %y exe)"
        fi
    fi
    relinks "$blocks"
done
