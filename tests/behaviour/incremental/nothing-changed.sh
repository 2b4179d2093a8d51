only_on x86_64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
cp exe first

# With an old time stamp, make would run the link for ever.
sleep 0.02
touch value.o
sleep 0.02
reuses 1
[[ exe -nt value.o ]] || fail "the output is older than an input"
reuses 1
set_value 1
reuses 1
same_bytes first exe

# An edit that keeps an object's size, inode and modification time.
cp -p value.o old.o
# The function ends with `mov $1, %eax; pop %rbp; ret`.
offset=$(($(section_field old.o .text offset) + $(section_field old.o .text size) - 6))
printf '\7' | dd of=value.o bs=1 seek="$offset" conv=notrunc status=none
touch -r old.o value.o
patches 7
