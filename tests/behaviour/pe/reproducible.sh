# The same inputs give the same bytes, with no time stamp unless asked; a build ID follows the contents.
only_on x86_64 i386
# shellcheck source=../../pe-lib.sh
. "$ROOT/tests/pe-lib.sh"
# tags: threaded
veld_only
unset SOURCE_DATE_EPOCH
compile main.cc -g <<'END'
template <int N> int count() { try { return N + count<N - 1>(); } catch (...) { throw; } }
template <> int count<0>() { return 0; }
EXPORT int exported() { return count<40>(); }
int main() { printf("%d\n", exported()); }
END
for threads in 1 4; do
    mkdir $threads
    (cd $threads && link_cxx a.exe ../main.o -static -Wl,--threads=$threads,--build-id,--gc-sections,--icf=all,--out-implib=a.a,-Map=a.map,--cref)
done
for file in a.exe a.a a.map; do same_bytes 1/$file 4/$file; done
prints 820 4/a.exe
shows 0x0 1/a.exe time_stamp

compile_start
link_direct a.exe start.o --no-insert-timestamp
shows '0x0 ' a.exe time_stamp build_id
SOURCE_DATE_EPOCH=4096 link_direct a.exe start.o --insert-timestamp
shows 0x1000 a.exe time_stamp
before=$(date +%s)
link_direct a.exe start.o --insert-timestamp
holds "$(show a.exe time_stamp) >= $before"

link_direct a.exe start.o --build-id
has '^[0-9a-f]{32}$' show a.exe build_id
[[ $(show a.exe build_id) != "$(show 1/a.exe build_id)" ]] || fail "two programs have one build ID"
link_direct a.exe start.o --build-id=0x00112233445566778899aabbccddeeff
has 'signature 00112233445566778899aabbccddeeff' objdump -p a.exe
