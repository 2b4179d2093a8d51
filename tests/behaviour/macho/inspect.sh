# `veld inspect` reads objects, archives, linked images and universal files as LLVM does.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

veld_only
inspect() { "$LINKER" inspect "$@"; }

# The fixups of a linked file, as veld's reader or the test loader decodes them.
compare_fixups() {
    inspect --relocations --json "$1" >listing.json
    PYTHONPATH=$ROOT/tests/macho "$PYTHON" - "$1" "$ARCH" <<'END'
import json, sys
from pathlib import Path
from fixups import read_fixups
from image import Image

rows = json.load(open("listing.json"))["files"][0]["relocations"]
ours = sorted((int(row["offset"], 16), row["addend"], row["symbol"] or "") for row in rows)
fixups = read_fixups(Image(Path(sys.argv[1]), sys.argv[2]))
theirs = sorted((each.address, each.value, each.symbol.name if each.symbol else "") for each in fixups)
assert len(ours) > 4 and ours == theirs, (ours, theirs)
END
}

check() {
    # ld64 gives arm64e an older form of chains there.
    [[ $ARCH:$MACOS != arm64e:11.0 ]] || export MACHO_IGNORE=header
    macho_compile value.c <<'END'
int table[100] = {1}, *pointers[] = {table, table + 1, table + 2, &optind + 300, &optind - 1};
_Thread_local long local = 1;
__attribute__((weak)) int value(void) { return puts("text") + table[5] + local; }
END
    macho_value_printer
    macho_archive libvalue.a value.o
    macho_link libvalue.dylib -dylib value.o -install_name @rpath/libvalue.dylib
    macho_link exe main.o libvalue.dylib -rpath one -rpath two -map exe.map
    succeeds inspect --all exe
    says Mach-O executable __TEXT,__text __LINKEDIT /usr/lib/dyld one:two @rpath/libvalue.dylib
    has "entry.* $(printf '%#x' "$(macho_address exe _main)")" cat messages
    has "$(printf '%#x' "$(macho_address libvalue.dylib _table)") +400 +data +global +__DATA,__data .*_table" inspect --symbols libvalue.dylib
    has 'function +global,weak,dynamic .* _value' inspect --symbols libvalue.dylib
    for file in libvalue.dylib*; do compare_fixups "$file"; done
    has '__TEXT,__text .*_RELOC_BRANCH.* _puts' inspect --relocations libvalue.a
    for file in value.o libvalue.dylib; do
        has '400 .* _table' inspect --sizes $file
        has '\b8 .* _local[$]tlv' inspect --sizes $file
    done
    has ' main\.o' inspect --sizes exe
    fails inspect --sizes --map exe.map libvalue.dylib
    says 'exe.map is not a map of libvalue.dylib'
}
on_each_cpu check arm64:13.0 x86_64:11.0 arm64e:11.0

for file in libvalue.dylib libvalue.a; do
    llvm-lipo-22 -create check-{arm64-13.0,x86_64-11.0}/$file -output universal
    succeeds inspect --all --sizes universal
    says 'universal(arm64)' 'universal(x86_64)' aarch64 _pointers
    has '800 .* _table' cat messages
done

"$PYTHON" - "$LINKER" check-*/libvalue.dylib check-arm64-13.0/value.o universal <<END
import subprocess, sys
sys.path.insert(0, "$ROOT/tests/behaviour/errors")
from damage import damaged

statuses = set()
for name in sys.argv[2:]:
    for seed in range(25):
        open("damaged", "wb").write(damaged(open(name, "rb").read(), seed))
        statuses.add(subprocess.run([sys.argv[1], "inspect", "--all", "--sizes", "damaged"], capture_output=True).returncode)
assert statuses == {0, 1}, statuses
END
