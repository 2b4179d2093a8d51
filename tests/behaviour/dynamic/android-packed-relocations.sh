# LLVM's reader must find in the packed table exactly the records of the plain one.
not_on "m68k" "its data is aligned too loosely for RELR"
needs llvm-readelf-22
not_with bfd "has no Android formats"
compile value.c -fPIC <<'EOF'
extern int outside, other;
static int one = 1, two = 2;
struct { int *run[200]; char gap[3000]; int *lone[3]; } table = {{[0 ... 199] = &one}, {0}, {&two, &outside, &other + 1}};
int value(void) { return *table.lone[0] + outside; }
EOF
# Addresses are fixed, so that the tables' sizes move nothing.
fixed=(-shared value.o -Ttext=0x100000 -Tdata=0x200000 -z norelro)
# It prints a zero addend for packed REL records.
records() { llvm-readelf-22 -r "$1" | grep -E '^0*20[0-9a-f]{4} ' | sed -E 's,( \+)?( +0)? *$,,' | sort; }
link_direct plain.so "${fixed[@]}"
link_direct packed.so "${fixed[@]}" --pack-dyn-relocs=android
has 'ANDROID_RELA?\)' llvm-readelf-22 -d packed.so
lacks '\(RELA?(COUNT)?\)' llvm-readelf-22 -d packed.so
same 203 "$(records packed.so | wc -l)"
same "$(records plain.so)" "$(records packed.so)"
table=$(readelf -S plain.so | grep -oE '\.rela?\.dyn')
holds "$(section_field packed.so "$table" size) * 5 < $(section_field plain.so "$table" size)"

link_direct both.so "${fixed[@]}" --pack-dyn-relocs=android+relr
has '\(RELR\)' llvm-readelf-22 -d both.so
has 'ANDROID_RELA?\)' llvm-readelf-22 -d both.so
link_direct old.so "${fixed[@]}" --pack-dyn-relocs=relr --use-android-relr-tags
for tag in RELR RELRSZ RELRENT; do has "\(ANDROID_$tag\)" llvm-readelf-22 -d old.so; done
has 'relr.dyn +ANDROID_RELR' llvm-readelf-22 -S old.so
link_direct new.so "${fixed[@]}" --pack-dyn-relocs=relr --use-android-relr-tags --no-use-android-relr-tags
lacks ANDROID llvm-readelf-22 -d new.so
link_direct none.so "${fixed[@]}" --pack-dyn-relocs=android+relr --pack-dyn-relocs=none
same_bytes plain.so none.so

# The link starts again to make room for the table, and a pipe can be read only once.
compile two.c -fPIC <<<'void *shown = &shown, *concealed = &concealed;'
link_direct piped.so -shared two.o --pack-dyn-relocs=android --version-script <(echo '{ global: shown; local: *; };')
same shown "$(exported_symbols piped.so)"
