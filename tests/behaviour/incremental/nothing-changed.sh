only_on x86_64 aarch64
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
set_value 11
same "$(stat -c %s old.o)" "$(stat -c %s value.o)"
cp value.o new.o
cp -p old.o value.o
reuses 1
cat new.o >value.o
touch -r old.o value.o
patches 11
