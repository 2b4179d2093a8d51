// A compiler may list the symbols whose addresses matter, in an SHT_LLVM_ADDRSIG section. Without that
// list all of an object's data counts, and its relocations show which functions it does more than call.
#include "elf/optimize/significance.h"

#include "base/pool.h"
#include "base/reader.h"
#include "elf/input/contents.h"
#include "elf/reloc/reloc.h"
#include "elf/resolve/resolve.h"
#include "elf/resolve/symbols.h"

typedef struct {
    const Link *link;
    SectionNumbers numbers;
    bool *sections;        // by number; only a file's own task writes them
    _Atomic bool *globals; // by SymbolId
    Bytes *tables;         // by position in link->objects; `data` is null if there is none
    bool covers_code, covers_data;
} Search;

static void mark_section(const Search *search, const InputSection *section)
{
    if (section && (section->flags & SHF_EXECINSTR ? search->covers_code : search->covers_data))
        search->sections[section_number(search->link, search->numbers, section)] = true;
}

static void mark_symbol(const Search *search, const InputFile *file, uint64_t index)
{
    if (index < file->first_global) {
        mark_section(search, symbol_section(search->link, file, (uint32_t)index));
    } else if (index < file->symbol_count) {
        _Atomic bool *flag = &search->globals[file_global(file, (uint32_t)index)];
        if (!RELAXED(*flag))
            atomic_store_explicit(flag, true, memory_order_relaxed);
    }
}

// Tools that renumber symbols without knowing the table leave its sh_link zero. Compilers put it among
// the last few sections.
static Bytes find_table(const InputFile *file)
{
    enum { LAST_SECTIONS = 8 };
    for (uint64_t i = file->header_count - min_u64(file->header_count, LAST_SECTIONS); i < file->header_count;
         i++) {
        const ElfSection *header = &file->headers[i];
        if (header->type == SHT_LLVM_ADDRSIG && header->link &&
            range_fits(header->offset, header->size, file->bytes.size))
            return (Bytes){file->bytes.data + header->offset, header->size};
    }
    return (Bytes){0};
}

// Elsewhere, the relocation of a call may also be used to take an address.
static bool has_distinct_calls(const Target *target)
{
    return target->machine == EM_X86_64 || target->machine == EM_386 || target->machine == EM_AARCH64 ||
           target->machine == EM_RISCV;
}

// Where the next instruction from `offset` on that computes an address from the program counter has its
// field, or else the section's size. x86 cannot be decoded so cheaply, so there it is any that might.
static uint64_t next_relative_address(const Target *target, Bytes code, uint64_t offset)
{
    enum { LEA = 0x8d, LEA_SIZE = 6, OPERAND_MASK = 0xc7, FROM_RIP = 5, AUIPC = 0x17 };
    if (target->machine == EM_X86_64) {
        for (const uint8_t *lea; offset + LEA_SIZE <= code.size &&
                                 (lea = memchr(code.data + offset, LEA, code.size - offset - 5));) {
            offset = (uint64_t)(lea - code.data) + 1;
            uint64_t address = offset + 5 + (uint64_t)sign_extend(load_le32(lea + 2), 32);
            if ((lea[1] & OPERAND_MASK) == FROM_RIP && address < code.size)
                return offset + 1;
        }
    } else if (target->machine == EM_AARCH64) {
        for (; offset + 4 <= code.size; offset += 4)
            if ((load_le32(code.data + offset) & 0x9f000000) == 0x10000000) // adr
                return offset;
    } else if (target->machine == EM_RISCV) {
        for (; offset + 4 <= code.size; offset += (code.data[offset] & 3) == 3 ? 4 : 2)
            if ((code.data[offset] & 0x7f) == AUIPC)
                return offset;
    }
    return code.size;
}

// Clang names even a global function by a temporary label, which leaves no relocation within its section.
static bool takes_own_address(const Target *target, const InputSection *section, const ElfReloc *relocs)
{
    Bytes code = {section->data, section->size};
    uint32_t next = 0;
    for (uint64_t field = 0; (field = next_relative_address(target, code, field)) < code.size; field += 4) {
        while (next < section->reloc_count && relocs[next].offset < field)
            next++;
        if (next == section->reloc_count || relocs[next].offset != field)
            return true;
    }
    return false;
}

static void mark_taken_addresses(const Search *search, Worker *worker, const InputFile *file)
{
    const Link *link = search->link;
    for (uint32_t i = 0; i < file->section_count; i++) {
        const InputSection *section = &file->sections[i];
        if (!section_is_live(section) || !(section->flags & SHF_ALLOC) || section->kind != SECTION_REGULAR)
            continue;
        bool may_call = (section->flags & SHF_EXECINSTR) && has_distinct_calls(link->target);
        const ElfReloc *relocs = section_relocs(link, worker, section, section->data, section->size);
        for (uint32_t j = 0; j < section->reloc_count; j++)
            if (!may_call || reloc_spec(link->target->relocs, relocs[j].type)->term != TERM_CALL)
                mark_symbol(search, file, relocs[j].symbol);
        if (may_call && takes_own_address(link->target, section, relocs))
            mark_section(search, section);
    }
    // Code can take the address of a local symbol in its own section with no relocation.
    for (uint32_t i = 1; i < file->first_global; i++)
        if (elf_symbol_type(&file->symbols[i]) == STT_FUNC)
            mark_symbol(search, file, i);
}

static void mark_references(void *context, Worker *worker, uint32_t position)
{
    const Search *search = context;
    const InputFile *file = search->link->objects.items[position];
    if (file->kind != FILE_OBJECT)
        return;
    if (!search->tables[position].data) {
        mark_taken_addresses(search, worker, file);
        return;
    }
    for (Reader reader = reader_over(search->tables[position], false); reader.left;)
        mark_symbol(search, file, read_uleb128(&reader));
}

// For --icf=all. An object with no table may compare the address of any data that it names.
static void mark_data_references(void *context, Worker *worker, uint32_t position)
{
    const Search *search = context;
    const InputFile *file = search->link->objects.items[position];
    if (search->tables[position].data)
        mark_references(context, worker, position);
    else if (file->kind == FILE_OBJECT)
        for (uint32_t i = file->first_global; i < file->symbol_count; i++)
            mark_symbol(search, file, i);
}

static void mark_definitions(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Search *search = context;
    const Link *link = search->link;
    const InputFile *file = link->objects.items[position];
    for (uint32_t i = 0; file->kind == FILE_OBJECT && i < file->owned_count; i++) {
        const OwnedSymbol *owned = &file->owned[i];
        if (RELAXED(search->globals[owned->id]) || (RELAXED(link->bindings[owned->id].flags) & IS_EXPORTED))
            mark_section(search, symbol_section(link, file, owned->index));
    }
}

static void mark_unlisted_data(void *context, Worker *worker, uint32_t position)
{
    (void)worker;
    const Search *search = context;
    const InputFile *file = search->link->objects.items[position];
    if (search->tables[position].data)
        return;
    for (uint32_t i = 0; i < file->section_count; i++)
        if (!(file->sections[i].flags & SHF_EXECINSTR))
            search->sections[search->numbers.first[file->id] + i] = true;
}

static void mark_kept_unique(Link *link, const Search *search)
{
    VEC_EACH (name, &link->options->keep_unique) {
        SymbolId id = symbol_find(link, *name);
        const InputSection *section = link->defining_sections[id];
        if (section)
            search->sections[section_number(link, search->numbers, section)] = true;
        else if (!id)
            diag_warning(link->worker, 0, "--keep-unique: there is no global symbol '%s'", *name);
    }
}

const bool *find_significant_sections(Link *link, SectionNumbers numbers)
{
    const Options *options = link->options;
    uint32_t count = link->objects.count;
    Search search = {link,
                     numbers,
                     NEW_ARRAY(link->arena, bool, numbers.count),
                     NEW_ARRAY(link->arena, _Atomic bool, link->names.limit),
                     NEW_ARRAY(link->arena, Bytes, count),
                     options->icf == ICF_SAFE,
                     options->icf == ICF_SAFE || !options->ignore_data_address_equality};
    bool has_tables = false;
    for (uint32_t i = 0; i < count; i++) {
        if (link->objects.items[i]->kind == FILE_OBJECT)
            search.tables[i] = find_table(link->objects.items[i]);
        has_tables |= search.tables[i].data != NULL;
    }
    if (search.covers_data)
        parallel_for(link->worker, "unlisted data", count, mark_unlisted_data, &search);
    if (search.covers_code || (search.covers_data && has_tables)) {
        parallel_for(link->worker, "significant references", count,
                     search.covers_code ? mark_references : mark_data_references, &search);
        // A script may compute with any symbol that it names.
        VEC_EACH (id, &link->resolver->kept)
            search.globals[*id] = true;
        parallel_for(link->worker, "significant definitions", count, mark_definitions, &search);
    }
    mark_kept_unique(link, &search);
    return search.sections;
}
