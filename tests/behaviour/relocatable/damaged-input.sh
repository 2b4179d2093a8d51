veld_only
compile a.cc -g -O1 -fPIC -ffunction-sections <<'END'
inline int &counter() { static int count; return count; }
void call(const char *);
extern "C" void _start() { try { call("text"); } catch (...) { counter()++; } }
END
damage a.o -r
damage a.o -r --gc-sections -e _start -x
damage a.o --emit-relocs --unresolved-symbols=ignore-all
