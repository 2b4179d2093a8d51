# make relinks when anything that the link read has changed, whatever its name.
veld_only
needs make
compile_start
# shellcheck disable=SC2016 # A dollar sign is part of the name.
odd='o d$d#:é.o'
compile odd.c <<<'int odd;'
mv odd.o "$odd"
compile member.c <<<'int member;'
compile unused.c <<<'int unused;'
mkdir lib
ar rcsT lib/libthin.a member.o unused.o
echo 'INCLUDE inner.ld' >outer.ld
echo 'EXTERN(member)' >inner.ld
echo '{ local: *; };' >exports
touch -d '2 hours ago' ./* lib/*
link_direct out start.o "$odd" -Lnowhere -Llib -lthin outer.ld --version-script exports --dependency-file=out.d
touch -d '1 hour ago' out
printf 'out:\n\t@echo relink\ninclude out.d\n' >Makefile

make -q out
for input in start.o "$odd" lib/libthin.a member.o outer.ld inner.ld exports; do
    touch "$input"
    same relink "$(make -s out)"
    touch -d '2 hours ago' "$input"
done
make -q out
rm "$odd"
same relink "$(make -s out)"

fails ld start.o -u absent --require-defined=absent --dependency-file=failed.d
absent failed.d
cp start.o $'line\nbreak.o'
fails ld $'line\nbreak.o' --dependency-file=broken.d
says 'line break'
