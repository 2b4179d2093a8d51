# SQLite's speedtest1 must hash its results as a build made without veld does.
# tags: slow
. "$ROOT/tests/proof-lib.sh"
enter_package sqlite3
compile_once sqlite3.o "$source/sqlite3.c"
compile_once speedtest1.o "$source/test/speedtest1.c"
link_c static -static "$objects"/{speedtest1,sqlite3}.o -lm
link_c libproof-sqlite.so -shared "$objects/sqlite3.o" -lm
link_c dynamic "$objects/speedtest1.o" libproof-sqlite.so
for program in static dynamic; do
    has "^$(<"$PROOF_FOLDER/sqlite3/expected")\$" run "./$program" --size 1 --verify --memdb
done
