# clang reaches strings and addresses through tables of indices, and gives files checksums.
veld_only
only_on x86_64
needs clang-22
cat >main.cc <<'END'
extern int in_code(int), in_data;
struct Holder {
    static int *member;
};
int *Holder::member = &in_data;
int caller(int n)
{
    return in_code(n) + 1;
}
END
# Of a static member, clang records only the line of the declaration.
for flags in -gdwarf-4 -gdwarf-5 '-gdwarf-5 -gdwarf64 -O2 -ffunction-sections'; do
    # shellcheck disable=SC2086 # Several flags.
    clang-22 -c $flags main.cc
    fails ld -e 0 main.o
    says "main.cc:3 ($PWD/main.cc:3)" ':(Holder::member)' "main.cc:8 ($PWD/main.cc:8)" ':(caller(int))'
done
