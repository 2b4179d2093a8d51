# Where veld cannot patch yet, the flag still gives the right program.
if on_target x86_64 aarch64; then does_not_apply "this target is patched"; fi
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
set_value 2
succeeds relink
# A cross compiler's driver may pass an option that stands in the way first.
noted 'full link: .*(x86-64|target|architecture|the option -)'
prints 2 ./exe
