# --target and --sysroot, and what is said when a piece is missing.
veld_only
only_on x86_64
needs musl-gcc
stage() { PATH='' "$LINKER" link "$@"; }
compile_hello
stage --target x86_64-unknown-linux-musl hello.o -o musl
has 'ld-musl-x86_64' readelf -l musl
prints hello ./musl
stage --target=x86_64-linux-musl --static hello.o -o musl-static
prints hello ./musl-static
recompile hello.c hello32.o -m32
stage --target i686-pc-linux-gnu hello32.o -o i386
prints hello ./i386
fails stage --target i686-linux-gnu hello.o
says 'hello.o is incompatible'
for target in x86_64 sparc-linux-gnu x86_64-apple-darwin x86_64-linux-android; do
    fails stage --target $target hello.o
    says "unknown or unsupported target: $target"
done
fails stage --target x86_64-linux-musl --cxx hello.o
says 'cannot find libstdc++.so for x86_64-linux-musl'

compile_start
fails stage --target x86_64-unknown-none start.o
says 'pass --nocrt and --nolibc'
stage --target x86_64-unknown-none --nocrt --nolibc start.o -o bare
lacks 'INTERP' readelf -l bare

# A root with the C library's files and no compiler at all.
mkdir 'my root'
fails stage --sysroot 'my root/' hello.o
says 'cannot find Scrt1.o for x86_64-linux-gnu' 'looked in my root/usr/lib/x86_64-linux-gnu' 'package libc6-dev'
fails stage --sysroot 'my root' --target x86_64-linux-musl hello.o
says 'looked in my root/usr/lib/x86_64-linux-musl' 'package musl-dev'
mkdir -p 'my root/usr/lib64'
for name in Scrt1.o crt1.o crti.o crtn.o libc.so.6 libc_nonshared.a; do
    cp "$(cc -print-file-name=$name)" 'my root/usr/lib64'
done
fails stage --sysroot 'my root' hello.o
says 'cannot find libc.so for' 'looked in my root/usr/lib64'
echo 'GROUP(/usr/lib64/libc.so.6 /usr/lib64/libc_nonshared.a)' >'my root/usr/lib64/libc.so'
compile exits.c -fPIC <<<'int puts(const char *), atexit(void (*)(void)); static void bye(void) { puts("bye"); } int main(void) { return atexit(bye); }'
lacks ' /usr/lib| -L/' stage --verbose --sysroot 'my root' exits.o -o rooted
prints bye ./rooted
stage --sysroot 'my root' --shared exits.o -o libexits.so
has NODELETE readelf -d libexits.so
compile wide.c <<<'volatile __int128 x = 1; int main(void) { return x / x - 1; }'
fails stage --sysroot 'my root' wide.o
says 'undefined symbol: __divti3' 'no compiler runtime' 'looked in my root/usr/lib/gcc' 'libgcc-N-dev'
fails stage --sysroot 'my root' --static hello.o
says 'cannot find libgcc.a'

# LLVM's runtime stands in for gcc's.
mkdir -p 'my root/usr/lib/clang/22/lib/linux'
ln -s "$(cc -print-libgcc-file-name)" 'my root/usr/lib/clang/22/lib/linux/libclang_rt.builtins-x86_64.a'
stage --sysroot 'my root' wide.o -o wide
prints '' ./wide

# The newest compiler is the one used.
for version in 9 10; do
    mkdir -p "my root/usr/lib/gcc/x86_64-redhat-linux/$version"
    for name in crtbegin.o crtbeginS.o crtendS.o libgcc.a; do
        ln -s "$(cc -print-file-name=$name)" "my root/usr/lib/gcc/x86_64-redhat-linux/$version"
    done
done
has 'redhat-linux/10/libgcc.a' stage --verbose --sysroot 'my root' wide.o

for mistake in ':no input files' '--shared --static hello.o:--static cannot be used with --shared' \
    'hello.o --gc:unknown option: --gc' 'hello.o -o:missing value after -o' 'absent.o:cannot open absent.o' \
    'hello.o --allow-undefined-symbols:needs --shared' 'hello.o --threads 0:invalid value for --threads'; do
    read -ra words <<<"${mistake%%:*}"
    fails stage "${words[@]}"
    says "${mistake#*:}"
done
