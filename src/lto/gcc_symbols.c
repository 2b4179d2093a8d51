#include "lto/gcc_symbols.h"

#include "base/reader.h"

bool gcc_read_symbols(Arena *arena, Bytes table, IrSymbolList *symbols)
{
    for (Reader reader = reader_over(table, HOST_IS_BIG_ENDIAN); reader.left;) {
        IrSymbol symbol = {read_text(&reader)};
        const char *comdat_key = read_text(&reader);
        symbol.comdat_key = comdat_key[0] ? comdat_key : NULL;
        symbol.kind_and_type = (uint32_t)read_uint(&reader, 1);
        symbol.visibility = (int)read_uint(&reader, 1);
        symbol.size = read_uint(&reader, 8);
        reader_skip(&reader, 4); // for gcc's own use
        if (reader.overrun)
            return false;
        VEC_PUSH(arena, symbols, symbol);
    }
    return true;
}
