# glibc refuses a file that has DT_RELR but does not ask for the version that brought it.
# tags: threaded
only_on x86_64 i386 x32
compile value.c -fPIC <<'EOF'
static int one = 1;
struct { int *run[200]; char gap[3000]; int *lone; } table = {{[0 ... 199] = &one}, {0}, &one};
struct __attribute__((packed, aligned(8))) { char pad; int *odd; } unaligned = {0, &one};
int value(void) {
    int sum = *table.lone + *unaligned.odd;
    for (int i = 0; i < 200; i++) sum += *table.run[i];
    return sum;
}
EOF
compile_value_printer
prints_in_every_kind 202 link_c main.o value.o -Wl,-z,pack-relative-relocs
has '\(RELR\)' readelf -d exe-pie
has GLIBC_ABI_DT_RELR readelf -V exe-pie
holds "$(readelf -r exe-pie | grep -c _RELATIVE) < 10"
