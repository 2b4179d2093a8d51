# tags: slow
veld_only
compile part.c -fPIC <<<'int one, two;'
archive libother.a <<<'int other;'
echo '/* comment */ SEARCH_DIR("."); GROUP ( part.o AS_NEEDED ( -lother ) )' >inputs.ld
damage inputs.ld -shared
echo 'V1 { global: o[a-z]e; extern "C++" { "f(int)"; ns::*; }; local: *; }; V2 { tw?; } V1;' >versions.map
damage versions.map -shared part.o --undefined-version --version-script
