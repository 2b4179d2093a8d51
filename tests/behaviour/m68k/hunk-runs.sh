# A Hunk executable runs in FS-UAE, on the operating system that comes with that.
# tags: slow
only_on m68k
veld_only
needs fs-uae Xvfb
assemble hello.s -m68000 <"$ROOT/tests/freestanding/amiga-hello.s"
mkdir -p disk/S
ld -o disk/hello hello.o --oformat=amigahunk
echo 'SYS:hello >SYS:out.txt' >disk/S/Startup-Sequence
Xvfb -displayfd 3 3>display >/dev/null 2>&1 &
until [[ -s display ]]; do sleep 0.2; done
DISPLAY=:$(<display) HOME=$PWD ALSOFT_DRIVERS=null fs-uae --amiga_model=A1200 --kickstart_file=internal --fast_memory=8192 \
    --hard_drive_0="$PWD/disk" --warp_mode=1 >emulator.log 2>&1 &
until [[ -s disk/out.txt ]]; do sleep 0.5; done
same hello "$(<disk/out.txt)"
