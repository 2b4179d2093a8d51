# Options set the fields of the headers, and the defaults are GNU ld's.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
compile_start
fields=(machine flags base {section,file}_alignment {os,image,subsystem}_{major,minor} subsystem dll_flags {stack,heap}_{reserve,commit} entry_name)
# agrees ARG...: GNU ld makes the same of them.
agrees() {
    link_direct ours.exe start.o "$@"
    with bfd link_direct theirs.exe start.o "$@"
    local ours theirs
    read -ra ours < <(show ours.exe "${fields[@]}")
    read -ra theirs < <(show theirs.exe "${fields[@]}")
    # These flags say what was stripped.
    ours[1]=$((ours[1] & ~0x20c)) theirs[1]=$((theirs[1] & ~0x20c))
    same "${theirs[*]}" "${ours[*]}"
}
entry=(-e "${U}mainCRTStartup")
agrees
agrees "${entry[@]}" --shared
agrees "${entry[@]}" --dll --subsystem native
agrees "${entry[@]}" --subsystem windows:6.2 --stack 0x400000,0x2000 --heap=0x20000 --major-os-version 10 \
    --minor-os-version 1 --major-image-version 2 --minor-image-version 3
agrees "${entry[@]}" --subsystem 10 --major-subsystem-version 7 --minor-subsystem-version 8 \
    --section-alignment 0x2000 --file-alignment 0x400 --image-base 0x10000
agrees --disable-dynamicbase --disable-nxcompat --forceinteg --no-isolation --no-seh --no-bind --wdmdriver --tsaware
agrees --no-dynamicbase --no-nxcompat
agrees --dynamicbase --nxcompat --disable-forceinteg --disable-no-isolation --disable-no-seh --disable-no-bind \
    --disable-wdmdriver --disable-tsaware
if on_target i386; then
    agrees --large-address-aware
    agrees --disable-large-address-aware
else
    agrees --disable-high-entropy-va
    agrees --no-high-entropy-va
    agrees --high-entropy-va
fi

veld_only
link_direct a.exe start.o --no-cref --no-stats --no-warn-common --no-warn-rwx-segments --no-warn-execstack \
    --check-sections -Bno-symbolic
has 'MajorLinkerVersion: 14' readobj --file-headers a.exe
link_direct a.exe start.o --appcontainer
holds "$(show a.exe dll_flags) & 0x1000"
ld start.o -o bare --force-exe-suffix
assert_linker bare.exe
refuses nonsense ld start.o --subsystem nonsense
refuses alignment ld start.o --file-alignment 1000
refuses stack ld start.o --stack many
fails "$LINKER" -m elf_x86_64 --subsystem console start.o
says --subsystem
