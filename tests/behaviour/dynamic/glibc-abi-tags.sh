# Stand-ins for glibc, with and without the tags.
veld_only
only_on x86_64 i386
compile libc.c -fPIC <<<'void known(void) {} void ___tls_get_addr(void) {} void __tls_get_addr(void) {}'
echo 'GLIBC_2.2 { global: *; };' >old.map
echo 'GLIBC_2.2 { global: *; }; GLIBC_ABI_GNU2_TLS {}; GLIBC_ABI_GNU_TLS {}; GLIBC_ABI_DT_X86_64_PLT {};' >new.map
for age in old new; do link_direct $age.so -shared libc.o -soname libc.so.6 --version-script $age.map; done
compile calls.c -fPIC -mtls-dialect=gnu <<'EOF'
void known(void);
__thread int variable;
static int one, *pointer = &one;
int get(void) { known(); return variable + *pointer++; }
EOF
recompile calls.c descriptors.o -fPIC -mtls-dialect=gnu2

# tags ARG...: the versions that the library needs, but for the ordinary one.
tags() {
    link_direct out.so -shared "$@"
    readelf -V out.so | awk '$2 == "Name:" && $3 != "GLIBC_2.2" { print $3 }' | xargs
}

same GLIBC_ABI_GNU2_TLS "$(tags descriptors.o new.so)"
same '' "$(tags descriptors.o new.so --no-gnu2-tls-tag)"
same '' "$(tags descriptors.o old.so)"
same GLIBC_ABI_GNU2_TLS "$(tags descriptors.o old.so --gnu2-tls-tag)"
same '' "$(tags calls.o old.so --gnu2-tls-tag)"
# An old loader would skip DT_RELR in silence.
same GLIBC_ABI_DT_RELR "$(tags calls.o old.so -z pack-relative-relocs)"
if on_target i386; then
    same GLIBC_ABI_GNU_TLS "$(tags calls.o new.so)"
    same '' "$(tags calls.o new.so --no-gnu-tls-tag)"
    same GLIBC_ABI_GNU_TLS "$(tags calls.o old.so --gnu-tls-tag)"
else
    same '' "$(tags calls.o new.so)"
    same GLIBC_ABI_DT_X86_64_PLT "$(tags calls.o new.so -z mark-plt)"
    same GLIBC_2.36 "$(tags calls.o old.so -z mark-plt)"
fi
