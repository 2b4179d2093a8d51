# A second name, or a reader that has the file open, keeps the old program.
only_on x86_64 aarch64
# shellcheck source=helpers.bash
. "$ROOT/tests/behaviour/incremental/helpers.bash"
prepare_value_printer
ln exe installed
set_value 2
relinks 2
prints 1 ./installed

exec 3<exe
cp exe before
set_value 3
patches 3
same_bytes before /dev/fd/3
exec 3<&-

mv exe moved
set_value 4
relinks 4
prints 3 ./moved

# As cargo does: the output is deleted before each link, and gets a second name after it.
for number in 5 6 7; do
    ln -f exe published
    rm exe
    set_value "$number"
    if ((number == 5)); then relinks 5; else patches "$number"; fi
    prints $((number - 1)) ./published
done
[[ exe -ef exe.veld-image ]] || fail "exe.veld-image is not a link to the output"
rm exe
reuses 7

# The kept image is no more trusted than the output.
rm exe
strip -o stripped exe.veld-image
cat stripped >exe.veld-image
falls_back . 7
