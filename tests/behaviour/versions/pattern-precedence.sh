compile parts.c -fPIC <<<'int abc, abd, axe, other;'
check() {
    echo "$2" >versions.map
    link_c libparts.so -shared parts.o -Wl,--version-script=versions.map
    same "$1" "$(exported_symbols libparts.so)"
}
# An exact name beats a wildcard.
check 'abc@@V1 abd@@V2 axe@@V2' 'V1 { global: abc; local: *; }; V2 { a*; };'
check 'abd@@V1 axe@@V1 other' 'V1 { global: a*; local: abc; };'
# A wildcard beats a bare star.
check 'abc@@V1 abd@@V1 axe@@V2 other@@V2' 'V1 { ab*; }; V2 { *; };'
check 'axe@@V1 other@@V1' 'V1 { global: *; local: ab*; };'
# In one node a global wildcard beats a local one.
check 'abc@@V1 abd@@V1 axe@@V1 other' 'V1 { global: a*; local: ab*; };'
# Between nodes, the later wildcard wins.
check 'abc@@V2 abd@@V2 axe@@V2 other' 'V1 { ab*; }; V2 { a*; };'
