# Lua, static and with a shared library, which then loads a module.
. "$ROOT/tests/proof-lib.sh"
enter_package lua5.4
{
    echo '#define LUA_CORE'
    echo '#define LUA_LIB'
    echo '#define ltable_c'
    echo '#define lvm_c'
    printf '#include "%s"\n' "$source"/src/*.c | grep -vE '/luac?\.c"$'
} >library.c
cat >twice.c <<'END'
#include "src/lauxlib.h"
static int twice(lua_State *lua) { lua_pushinteger(lua, 2 * luaL_checkinteger(lua, 1)); return 1; }
int luaopen_twice(lua_State *lua) { lua_pushcfunction(lua, twice); return 1; }
END
compile_once library.o library.c -DLUA_USE_LINUX
compile_once lua.o "$source/src/lua.c" -DLUA_USE_LINUX
compile_once twice.o twice.c -O2
cat >check.lua <<'END'
local numbers = {}
for i = 1, 2002 do numbers[i] = i * 7919 % 2003 end
table.sort(numbers)
local middle = coroutine.wrap(function() coroutine.yield(numbers[1000]) end)()
local copy = load(string.dump(function(x) return x // 3 end))
collectgarbage()
print(table.concat({middle, select(2, pcall(error, "caught")), ("%.4f"):format(math.sin(1)), copy(1 << 40),
                    (("linker"):gsub("%a", string.upper, 1)), (string.unpack(">i4", string.pack(">i4", -7)))}, " "))
END
expected='1000 caught 0.8415 366503875925 Linker -7'
for kind in $(executable_kinds); do
    link_c lua "$kind" "$objects"/{lua,library}.o -lm -Wl,--gc-sections
    prints "$expected" ./lua check.lua
done

link_c liblua.so -shared "$objects/library.o" -lm
link_c twice.so -shared "$objects/twice.o"
link_c lua "$objects/lua.o" liblua.so
prints "$expected" ./lua check.lua
prints $'42\tfalse' ./lua -e 'local twice = require "twice"; print(twice(21), (pcall(twice, {})))'
