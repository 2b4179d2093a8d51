# veld for AArch64, under QEMU, writes the bytes that this machine's veld does.
. "$ROOT/tests/proof-lib.sh"
mkdir other-host
cat >other-host/ld <<'END'
#!/bin/sh
touch other-host/ran
exec qemu-aarch64 -L /usr/aarch64-linux-gnu "$PROOF_FOLDER/aarch64-host/build/ld.veld" "$@"
END
chmod +x other-host/ld

# The names that are not ASCII matter, as AArch64's char is unsigned.
compile main.cc -g -O1 -fPIC -ffunction-sections -fdata-sections <<'END'
extern "C" int printf(const char *, ...);
thread_local int café = 40;
template <class T> [[gnu::noinline]] void raise(T thrown) { throw thrown; }
int cafz() { return printf("\377 tail"); }
int cafà() { return printf("\377 tail"); }
int main() { try { raise(2); } catch (int thrown) { printf("%d%s", café + thrown, &"a tail"[6]); } }
END
check() {
    link_cxx here main.o "$@"
    LINKER_DIR=$PWD/other-host link_cxx there main.o "$@"
    rm other-host/ran
    same_bytes here there
}
check -static -Wl,--gc-sections,--icf=all,--build-id=sha1,--compress-debug-sections=zlib
prints 42 ./there
check -pie -rdynamic -Wl,--build-id,--gdb-index,-O2,--compress-debug-sections=zstd,--sort-section=name
prints 42 ./there
check -shared -Wl,--hash-style=both,--emit-relocs
check -r
