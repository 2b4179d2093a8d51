# CMake's makefiles touch a library after linking it. Once that has been seen, the contents decide.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
touch exe
set_value 2
falls_back output 2
for number in 3 4; do
    touch exe
    set_value "$number"
    patches "$number"
done
touch exe
reuses 4
printf x | dd of=exe bs=1 seek=9 conv=notrunc status=none
set_value 5
falls_back output 5
