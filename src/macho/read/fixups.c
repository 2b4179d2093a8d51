// Decoding chained fixups, and the older streams of opcodes, into relocations.
#include "base/name_map.h"
#include "base/reader.h"
#include "macho/read/reader.h"

// A linked image's relocations have no numbers of their own.
typedef enum { FIXUP_REBASE, FIXUP_BIND, FIXUP_LAZY_BIND, FIXUP_WEAK_BIND } FixupType;

typedef struct {
    const veld_symbol *symbol;
    int64_t addend;
} Import;

typedef struct {
    ImageReader *image;
    NameMap symbols;
    VEC(Import) imports; // what chains refer to
} Decoder;

static const veld_symbol *import_symbol(Decoder *decoder, const char *name, bool is_weak)
{
    ImageReader *image = decoder->image;
    void **slot = name_map_at(image->arena, &decoder->symbols, name, strlen(name));
    if (!*slot) {
        veld_symbol *symbol = *slot = NEW(image->arena, veld_symbol);
        symbol->name = name;
        symbol->flags = VELD_SYMBOL_GLOBAL | VELD_SYMBOL_UNDEFINED | VELD_SYMBOL_DYNAMIC |
                        (is_weak ? VELD_SYMBOL_WEAK : 0U);
        VEC_PUSH(image->arena, &image->symbols, symbol);
    }
    return *slot;
}

// The pointer at an offset of a segment, or null.
static const uint8_t *pointer_in(const ImageReader *image, uint32_t segment, uint64_t offset)
{
    if (segment >= image->segments.count || !range_fits(offset, 8, image->segments.items[segment]->file_size))
        return NULL;
    return image->bytes.data + image->segments.items[segment]->file_offset + offset;
}

// A pointer is in at most three streams, which bounds what a short opcode can ask for.
static bool add_fixup(Decoder *decoder, uint32_t segment, uint64_t offset, FixupType type, Import target)
{
    static const char *const names[] = {"REBASE", "BIND", "LAZY_BIND", "WEAK_BIND"};
    ImageReader *image = decoder->image;
    if (!pointer_in(image, segment, offset) || image->relocations.count > image->bytes.size / 8 * 3)
        return false;
    veld_relocation *relocation = NEW(image->arena, veld_relocation);
    *relocation = (veld_relocation){NULL,          image->segments.items[segment]->address + offset,
                                    type,          names[type],
                                    target.symbol, target.addend};
    VEC_PUSH(image->arena, &image->relocations, relocation);
    return true;
}

// ---- Chains ----

static uint64_t bits(uint64_t word, unsigned first, unsigned count)
{
    return word >> first & (((uint64_t)1 << count) - 1);
}

// A rebase's addend is its target's address.
static bool follow_chain(Decoder *decoder, uint32_t segment, uint64_t offset, uint64_t format)
{
    const ImageReader *image = decoder->image;
    bool is_plain = format == POINTERS_64 || format == POINTERS_64_OFFSET;
    if (!is_plain && format != POINTERS_ARM64E && format != POINTERS_ARM64E_USERLAND &&
        format != POINTERS_ARM64E_USERLAND24)
        return false;
    for (uint64_t step = 1; step; offset += step) {
        const uint8_t *pointer = pointer_in(image, segment, offset);
        if (!pointer)
            return false;
        uint64_t word = load_uint(pointer, 8, false);
        bool is_signed = !is_plain && bits(word, 63, 1), is_bind = bits(word, is_plain ? 63 : 62, 1);
        step = is_plain ? 4 * bits(word, 51, 12) : 8 * bits(word, 51, 11);
        Import target = {0};
        if (is_bind) {
            uint64_t index = bits(word, 0, is_plain || format == POINTERS_ARM64E_USERLAND24 ? 24 : 16);
            if (index >= decoder->imports.count)
                return false;
            target = decoder->imports.items[index];
            uint64_t extra = is_plain    ? bits(word, 24, 8)
                             : is_signed ? 0
                                         : (uint64_t)sign_extend(word >> 32, 19);
            target.addend = (int64_t)((uint64_t)target.addend + extra);
        } else {
            bool is_offset = is_signed || (format != POINTERS_64 && format != POINTERS_ARM64E);
            target.addend = (int64_t)(bits(word, 0,
                                           is_plain    ? 36
                                           : is_signed ? 32
                                                       : 43) +
                                      (is_offset ? image->base : 0));
        }
        if (!add_fixup(decoder, segment, offset, is_bind ? FIXUP_BIND : FIXUP_REBASE, target))
            return false;
    }
    return true;
}

static Reader reader_from(Bytes bytes, uint64_t offset)
{
    Reader reader = reader_over(bytes, false);
    reader_skip(&reader, offset);
    return reader;
}

static bool read_chained_imports(Decoder *decoder, Bytes table)
{
    Reader header = reader_from(table, 8), imports = reader_from(table, read_uint(&header, 4));
    uint64_t names = read_uint(&header, 4), count = read_uint(&header, 4), format = read_uint(&header, 4);
    if (read_uint(&header, 4) || format < IMPORTS_PLAIN || format > IMPORTS_WIDE)
        return false;
    bool is_wide = format == IMPORTS_WIDE;
    for (; count; count--) {
        uint64_t word = read_uint(&imports, is_wide ? 8 : 4);
        int64_t addend = is_wide                   ? (int64_t)read_uint(&imports, 8)
                         : format == IMPORTS_PLAIN ? 0
                                                   : sign_extend(read_uint(&imports, 4), 32);
        Reader name = reader_from(table, names + (word >> (is_wide ? 32 : 9)));
        const veld_symbol *symbol = import_symbol(decoder, read_text(&name), bits(word, is_wide ? 16 : 8, 1));
        if (imports.overrun || name.overrun)
            return false;
        VEC_PUSH(decoder->image->arena, &decoder->imports, (Import){symbol, addend});
    }
    return true;
}

static bool read_chains(Decoder *decoder, Bytes table)
{
    Reader header = reader_from(table, 4);
    uint64_t start = read_uint(&header, 4);
    Reader segments = reader_from(table, start);
    uint64_t count = read_uint(&segments, 4);
    if (count > decoder->image->segments.count || !read_chained_imports(decoder, table))
        return false;
    for (uint32_t segment = 0; segment < count; segment++) {
        uint64_t offset = read_uint(&segments, 4);
        if (!offset)
            continue;
        Reader pages = reader_from(table, start + offset + 4);
        uint64_t page_size = read_uint(&pages, 2), format = read_uint(&pages, 2);
        reader_skip(&pages, 12);
        for (uint64_t page = 0, page_count = read_uint(&pages, 2); page < page_count; page++) {
            uint64_t first = read_uint(&pages, 2);
            if (pages.overrun ||
                (first != NO_CHAIN && !follow_chain(decoder, segment, page * page_size + first, format)))
                return false;
        }
    }
    return !segments.overrun;
}

// ---- Opcodes ----

typedef struct {
    uint32_t segment;
    uint64_t offset;
    FixupType type;
    Import target;
} Machine;

static bool repeat(Decoder *decoder, Machine *machine, uint64_t count, uint64_t skipped)
{
    for (; count; count--, machine->offset += 8 + skipped) {
        const uint8_t *pointer = pointer_in(decoder->image, machine->segment, machine->offset);
        if (pointer && machine->type == FIXUP_REBASE)
            machine->target.addend = (int64_t)load_uint(pointer, 8, false);
        if (!add_fixup(decoder, machine->segment, machine->offset, machine->type, machine->target))
            return false;
    }
    return true;
}

static bool read_rebases(Decoder *decoder, Bytes stream)
{
    enum { DONE, TYPE, SEGMENT, ADD, ADD_SCALED, DO_FEW, DO_MANY, DO_AND_ADD, DO_SPACED };
    Reader reader = reader_over(stream, false);
    Machine machine = {.type = FIXUP_REBASE};
    while (reader.left) {
        uint32_t byte = (uint32_t)read_uint(&reader, 1), opcode = byte >> 4, immediate = byte & 15;
        if (opcode == DONE)
            break;
        if (opcode == SEGMENT) {
            machine.segment = immediate;
            machine.offset = read_uleb128(&reader);
        } else if (opcode == ADD || opcode == ADD_SCALED) {
            machine.offset += opcode == ADD ? read_uleb128(&reader) : 8 * (uint64_t)immediate;
        } else if (opcode != TYPE) {
            uint64_t count = opcode == DO_FEW ? immediate : opcode == DO_AND_ADD ? 1 : read_uleb128(&reader);
            if (opcode > DO_SPACED ||
                !repeat(decoder, &machine, count, opcode >= DO_AND_ADD ? read_uleb128(&reader) : 0))
                return false;
        }
    }
    return !reader.overrun;
}

static bool read_binds(Decoder *decoder, Bytes stream, FixupType type)
{
    enum { DONE, LIBRARY, FAR_LIBRARY, LOOKUP, SYMBOL, TYPE, ADDEND, SEGMENT, ADD };
    enum { DO = ADD + 1, DO_AND_ADD, DO_AND_ADD_SCALED, DO_SPACED, THREADED };
    Reader reader = reader_over(stream, false);
    Machine machine = {.type = type};
    bool is_threaded = false, is_sound = true;
    while (reader.left && is_sound) {
        uint32_t byte = (uint32_t)read_uint(&reader, 1), opcode = byte >> 4, immediate = byte & 15;
        if (opcode == DONE && type != FIXUP_LAZY_BIND)
            break;
        if (opcode == FAR_LIBRARY || byte == THREADED << 4) {
            // In the first form of arm64e's chains, binds only fill the table that the chains refer to.
            is_threaded |= opcode == THREADED;
            read_uleb128(&reader);
        } else if (opcode == SYMBOL) {
            machine.target.symbol = import_symbol(decoder, read_text(&reader), immediate & 1);
        } else if (opcode == ADDEND) {
            machine.target.addend = read_sleb128(&reader);
        } else if (opcode == SEGMENT || opcode == ADD) {
            machine.segment = opcode == SEGMENT ? immediate : machine.segment;
            machine.offset = read_uleb128(&reader) + (opcode == ADD ? machine.offset : 0);
        } else if (opcode == DO && is_threaded) {
            VEC_PUSH(decoder->image->arena, &decoder->imports, machine.target);
        } else if (opcode >= THREADED) {
            is_sound =
                opcode == THREADED && follow_chain(decoder, machine.segment, machine.offset, POINTERS_ARM64E);
        } else if (opcode >= DO) {
            uint64_t count = opcode == DO_SPACED ? read_uleb128(&reader) : 1;
            is_sound = repeat(decoder, &machine, count,
                              opcode == DO                  ? 0
                              : opcode == DO_AND_ADD_SCALED ? 8 * (uint64_t)immediate
                                                            : read_uleb128(&reader));
        }
    }
    return is_sound && !reader.overrun;
}

bool read_loader_fixups(ImageReader *reader)
{
    Decoder decoder = {reader};
    return ((!reader->chains.size || read_chains(&decoder, reader->chains)) &&
            read_rebases(&decoder, reader->rebases) && read_binds(&decoder, reader->binds, FIXUP_BIND) &&
            read_binds(&decoder, reader->lazy_binds, FIXUP_LAZY_BIND) &&
            read_binds(&decoder, reader->weak_binds, FIXUP_WEAK_BIND)) ||
           image_damaged(reader, "its fixups are malformed, or of an unknown kind");
}
