# libtool reads these two lines to decide that shared libraries and convenience archives work.
has no-whole-archive "$LINKER" --help
has ': supported targets:.* elf' "$LINKER" --help
for option in --gc-sections --version-script --soname --build-id; do has "${option#-}" "$LINKER" --help; done
