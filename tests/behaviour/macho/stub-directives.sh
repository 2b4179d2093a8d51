# A library's $ld$ symbols say how it differed on the oldest system that the output is for.
# shellcheck disable=SC2016 # The names have dollar signs.
only_on x86_64
# shellcheck source=../../macho-lib.sh
. "$ROOT/tests/macho-lib.sh"

# stub NAME SYMBOLS [LINE...]: writes libNAME.tbd.
stub() {
    printf '%s\n' '--- !tapi-tbd' 'tbd-version: 4' 'targets: [ arm64-macos ]' "install-name: /opt/lib$1.dylib" \
        'current-version: 9' 'compatibility-version: 8' 'exports:' '  - targets: [ arm64-macos ]' "    symbols: [ $2 ]" \
        "${@:3}" ... >"lib$1.tbd"
}
# uses SYMBOL...: makes uses.o.
uses() { { printf '.data\n.p2align 3\n' && printf '.quad %s\n' "$@"; } | macho_compile uses.s; }
link_uses() { macho_link libuses.dylib -dylib uses.o "$@"; }

# ld64.lld lacks $ld$add and $ld$weak.
REFERENCES=ld64
stub first '_moved, _late, _older, _hidden, "$ld$hide$os13.0$_hidden", "$ld$hide$os12.0$_late", "$ld$add$os13.0$_added",
    "$ld$weak$os13.0$_late", "$ld$previous$/opt/libearlier.dylib$2.0$1$12.0$14.0$_moved$",
    "$ld$previous$/opt/libancient.dylib$$1$11.0$13.0$_older$", "$ld$previous$/opt/libphone.dylib$$2$12.0$14.0$_older$"' \
    '    objc-classes: [ Shape ]' '    objc-eh-types: [ Shape ]' '    objc-ivars: [ Shape.size ]'
stub second '_hidden, _added'
uses _moved _late _older _hidden _added '_OBJC_'{CLASS,METACLASS,EHTYPE}'_$_Shape' '_OBJC_IVAR_$_Shape.size'
link_uses libfirst.tbd libsecond.tbd
succeeds macho_show libuses.dylib binds libraries
says '_moved from /opt/libearlier' '_older from /opt/libfirst' '_hidden from /opt/libsecond' '_added from /opt/libfirst' \
    'libearlier.dylib 2.0.0 2.0.0' 'Shape.size from /opt/libfirst'
refuses _late -dylib uses.o libfirst.tbd libsecond.tbd -no_weak_imports

uses _name
stub renamed '_name, "$ld$install_name$os13.0$/opt/libformer.dylib", "$ld$compatibility_version$os13.0$3.1"'
link_uses librenamed.tbd
has 'libformer.dylib 9.0.0 3.1.0' macho_show libuses.dylib libraries
stub renamed '_name, "$ld$previous$/opt/libformer.dylib$3.2$1$12.0$14.0$$"'
link_uses librenamed.tbd
has 'libformer.dylib .* 3.2.0' macho_show libuses.dylib libraries

veld_only
stub odd '_name, "$ld$unheard_of$os13.0$_name", "$ld$previous$short"'
succeeds ld64 -dylib uses.o libodd.tbd
says 'ignoring $ld$unheard_of' 'ignoring $ld$previous$short'
