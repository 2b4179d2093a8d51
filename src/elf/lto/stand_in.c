// Objects that stand in for IR files during resolution.
#include "elf/lto/state.h"

#include "elf/input/elf_file.h"
#include "elf/resolve/resolve.h"
#include "lto/gcc_symbols.h"

// Definitions lie in the second of two headers, which makes no section.
enum { DEFINING_HEADER = 1, HEADER_COUNT };

static void make_empty(Worker *worker, InputFile *file)
{
    file->headers = NEW_ARRAY(&worker->arena, ElfSection, HEADER_COUNT);
    file->header_count = HEADER_COUNT;
    file->section_slots = NEW_ARRAY(&worker->arena, uint32_t, HEADER_COUNT);
    file->symbols = NEW(&worker->arena, ElfSymbol);
    file->symbol_count = file->first_global = 1;
}

void lto_open_bitcode(Worker *worker, InputFile *file)
{
    make_empty(worker, file);
    file->ir = IR_BITCODE;
}

// Of the copies of a COMDAT group the first wins and the rest are no error, just as with weak definitions.
static ElfSymbol convert_symbol(const IrSymbol *symbol, uint32_t name)
{
    static const uint8_t visibilities[] = {[IR_VISIBLE] = STV_DEFAULT,
                                           [IR_PROTECTED] = STV_PROTECTED,
                                           [IR_INTERNAL] = STV_INTERNAL,
                                           [IR_HIDDEN] = STV_HIDDEN};
    IrSymbolKind kind = ir_symbol_kind(symbol);
    bool is_reference = kind == IR_REFERENCE || kind == IR_WEAK_REFERENCE;
    bool is_weak =
        kind == IR_WEAK_REFERENCE || kind == IR_WEAK_DEFINITION || (symbol->comdat_key && !is_reference);
    unsigned type = ir_symbol_type(symbol) == IR_FUNCTION ? STT_FUNC : STT_OBJECT;
    return (ElfSymbol){.name = name,
                       .info = elf_symbol_info(is_weak ? STB_WEAK : STB_GLOBAL, type),
                       .other = visibilities[symbol->visibility & 3],
                       .section = is_reference        ? SHN_UNDEF
                                  : kind == IR_COMMON ? SHN_COMMON
                                                      : DEFINING_HEADER,
                       .size = symbol->size};
}

InputFile *lto_stand_in(Worker *worker, const InputFile *file, const IrSymbolList *symbols)
{
    Arena *arena = &worker->arena;
    InputFile *stand_in = NEW(arena, InputFile);
    *stand_in = (InputFile){.id = file->id,
                            .path = file->path,
                            .archive = file->archive,
                            .bytes = file->bytes,
                            .state = file->state,
                            .excluded_from_export = file->excluded_from_export,
                            .ir = IR_STAND_IN};
    make_empty(worker, stand_in);
    ElfSymbol *converted = NEW_ARRAY(arena, ElfSymbol, 1 + (size_t)symbols->count);
    TextBuffer names = {0};
    text_append(arena, &names, "", 1);
    VEC_EACH (symbol, symbols) {
        converted[stand_in->symbol_count++] = convert_symbol(symbol, names.count);
        text_append(arena, &names, symbol->name, strlen(symbol->name));
        if (symbol->version)
            text_format(arena, &names, "@%s", symbol->version);
        text_append(arena, &names, "", 1);
    }
    stand_in->symbols = converted;
    stand_in->symbol_names = (Bytes){(const uint8_t *)names.items, names.count};
    return stand_in;
}

static const InputFile *stand_in_for_gcc(Worker *worker, const InputFile *file)
{
    IrSymbolList symbols = {0};
    for (uint32_t i = 1; i < file->header_count; i++) {
        Bytes table;
        if (starts_with(name_in_table(file->section_names, file->headers[i].name), GCC_SYMBOLS_SECTION) &&
            elf_section_bytes(worker, file, i, &table) && !gcc_read_symbols(&worker->arena, table, &symbols))
            file_error(worker, file, "damaged: the symbol table of its IR is truncated");
    }
    return lto_stand_in(worker, file, &symbols);
}

const InputFile *lto_symbols_to_offer(Link *link, Worker *worker, InputFile *file)
{
    if (file->ir == IR_GCC_SLIM)
        return stand_in_for_gcc(worker, file);
    return file->ir == IR_BITCODE && lto_defers_loading(link, file) ? NULL : file;
}
