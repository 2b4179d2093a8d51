// Turning an object's relocations into those of its atoms.
#include "base/diag.h"
#include "base/sort.h"
#include "macho/input/object.h"

enum { FORM_PC = 1, FORM_LOCAL = 2 }; // FORM_LOCAL: it may name a section

// What a 32-bit field's type means. Pointers, pairs and addends have code of their own.
typedef struct {
    uint8_t kind, form;
    uint8_t trailing; // bytes from the field to the place that it is relative to
} RelocRow;

static const RelocRow x86_rows[16] = {
    [X86_64_RELOC_SIGNED] = {REF_PC32, FORM_PC | FORM_LOCAL, 4},
    [X86_64_RELOC_SIGNED_1] = {REF_PC32, FORM_PC | FORM_LOCAL, 5},
    [X86_64_RELOC_SIGNED_2] = {REF_PC32, FORM_PC | FORM_LOCAL, 6},
    [X86_64_RELOC_SIGNED_4] = {REF_PC32, FORM_PC | FORM_LOCAL, 8},
    [X86_64_RELOC_BRANCH] = {REF_X86_BRANCH, FORM_PC | FORM_LOCAL, 4},
    [X86_64_RELOC_GOT_LOAD] = {REF_X86_GOT_LOAD, FORM_PC, 4},
    [X86_64_RELOC_GOT] = {REF_GOT_PC32, FORM_PC, 4},
    [X86_64_RELOC_TLV] = {REF_X86_TLV_LOAD, FORM_PC, 4},
};

static const RelocRow arm_rows[16] = {
    [ARM64_RELOC_BRANCH26] = {REF_ARM_BRANCH, FORM_PC},
    [ARM64_RELOC_PAGE21] = {REF_ARM_PAGE, FORM_PC},
    [ARM64_RELOC_PAGEOFF12] = {REF_ARM_PAGE_OFFSET},
    [ARM64_RELOC_GOT_LOAD_PAGE21] = {REF_ARM_GOT_PAGE, FORM_PC},
    [ARM64_RELOC_GOT_LOAD_PAGEOFF12] = {REF_ARM_GOT_PAGE_OFFSET},
    [ARM64_RELOC_POINTER_TO_GOT] = {REF_GOT_PC32, FORM_PC},
    [ARM64_RELOC_TLVP_LOAD_PAGE21] = {REF_ARM_TLV_PAGE, FORM_PC},
    [ARM64_RELOC_TLVP_LOAD_PAGEOFF12] = {REF_ARM_TLV_PAGE_OFFSET},
};

#define X86_MOV 0x8b
// A thread-local variable's descriptor: a function, a key, and its initial value's place.
#define DESCRIPTOR_SIZE 24
#define DESCRIPTOR_VALUE 16

typedef struct {
    const MachoFile *file;
    const MachoSection *section;
    MachoArch arch;
    bool signs_descriptors; // newer systems expect it of the function's pointer, though objects do not ask
    bool uses_init_offsets;
    const Atom *atom; // that holds the relocation
    const char *problem;
} Decoder;

static bool refuse(Decoder *decoder, const char *problem)
{
    decoder->problem = problem;
    return false;
}

static bool aim_at_address(Decoder *decoder, MachoReloc *reloc, uint32_t number, uint64_t address)
{
    const MachoFile *file = decoder->file;
    if (!number || number > file->section_count || !section_has_places(&file->sections[number - 1]))
        return refuse(decoder, "refers to a section that is not linked");
    const MachoSection *section = &file->sections[number - 1];
    uint32_t type = section->flags & SECTION_TYPE;
    if (UNLIKELY(type == S_MOD_INIT_FUNC_POINTERS || type == S_INIT_FUNC_OFFSETS) &&
        decoder->uses_init_offsets)
        return refuse(decoder, "refers to a pointer to an initialiser, and " INITIALIZERS_ARE_OFFSETS);
    uint64_t offset = address - section->address;
    reloc->to_atom = true;
    reloc->atom = section_atom_at(section, (int64_t)offset < 0 ? 0 : offset);
    reloc->addend = (int64_t)(offset - reloc->atom->offset);
    return true;
}

// `value` is the addend of a symbol, or else an address in the object.
ALWAYS_INLINE bool aim(Decoder *decoder, MachoReloc *reloc, RelocationInfo info, uint64_t value)
{
    if (!info.is_external)
        return aim_at_address(decoder, reloc, info.target, value);
    reloc->symbol = info.target < decoder->file->symbol_count ? decoder->file->symbols[info.target] : NULL;
    reloc->addend = (int64_t)value;
    return reloc->symbol || refuse(decoder, "refers to a symbol that does not exist or is not linked");
}

static uint64_t stored_value(const Decoder *decoder, RelocationInfo info)
{
    const uint8_t *field = decoder->section->data + info.offset;
    return info.size_log2 == 3 ? load_uint(field, 8, false)
                               : (uint64_t)(info.size_log2 ? (int32_t)load_le32(field) : (int8_t)*field);
}

// The field holds the difference of the parts of A and B that have no symbol.
static bool decode_difference(Decoder *decoder, RelocationInfo minus, RelocationInfo plus, MachoReloc *relocs)
{
    const MachoFile *file = decoder->file;
    if (minus.offset != plus.offset || minus.size_log2 != plus.size_log2 || minus.is_pc_relative)
        return refuse(decoder, "is not a valid pair");
    uint64_t value = stored_value(decoder, plus);
    relocs[0].kind = plus.size_log2 == 3 ? REF_DELTA64 : REF_DELTA32;
    relocs[1] = (MachoReloc){plus.offset, REF_MINUS};
    if (!minus.is_external) {
        // Any point of B's atom serves, as long as A gets the rest.
        const MachoSection *section =
            minus.target - 1U < file->section_count ? &file->sections[minus.target - 1] : NULL;
        if (!section || (section != decoder->section && section->atom_count != 1))
            return refuse(decoder, "subtracts a place that has no symbol");
        uint64_t base = section->address + (section == decoder->section ? plus.offset : 0);
        return aim_at_address(decoder, &relocs[1], minus.target, base) &&
               aim(decoder, &relocs[0], plus, value + base);
    }
    if (!aim(decoder, &relocs[1], minus, 0))
        return false;
    // The base is a place in this file, even if another file's definition of its name won.
    const Nlist *base = &file->nlists[minus.target];
    if (nlist_is(base, N_SECT) && relocs[1].symbol->file != file &&
        !aim_at_address(decoder, &relocs[1], base->section, base->value))
        return false;
    return aim(decoder, &relocs[0], plus, value);
}

static bool decode_pointer(Decoder *decoder, RelocationInfo info, MachoReloc *reloc)
{
    reloc->kind = info.size_log2 == 2 ? REF_ABSOLUTE32 : REF_POINTER;
    if (reloc->kind == REF_POINTER && (decoder->section->flags & SECTION_TYPE) == S_THREAD_LOCAL_VARIABLES) {
        if (info.offset % DESCRIPTOR_SIZE == DESCRIPTOR_VALUE)
            reloc->kind = REF_TLV_OFFSET;
        else if (decoder->signs_descriptors)
            reloc->kind = REF_AUTH_POINTER;
    }
    return aim(decoder, reloc, info, stored_value(decoder, info));
}

// The field holds a 32-bit addend, and above it how to sign the pointer.
static bool decode_signed_pointer(Decoder *decoder, RelocationInfo info, MachoReloc *reloc)
{
    uint64_t value = stored_value(decoder, info);
    reloc->kind = REF_AUTH_POINTER;
    reloc->diversity = (uint16_t)(value >> 32);
    reloc->uses_address = value >> 48 & 1;
    reloc->key = value >> 49 & 3;
    return aim(decoder, reloc, info, (uint64_t)sign_extend(value, 32));
}

static bool fits_row(RelocationInfo info, RelocRow row)
{
    return row.kind && info.size_log2 == 2 && info.is_pc_relative == (row.form & FORM_PC) &&
           (info.is_external || (row.form & FORM_LOCAL));
}

static bool decode_x86(Decoder *decoder, RelocationInfo info, MachoReloc *reloc)
{
    RelocRow row = x86_rows[info.type];
    if (info.type == X86_64_RELOC_BRANCH && !info.size_log2 && info.is_pc_relative)
        row = (RelocRow){REF_X86_BRANCH8, .trailing = 1};
    else if (!fits_row(info, row))
        return refuse(decoder, "is of an unsupported type");
    reloc->kind = row.kind;
    if (row.kind == REF_X86_GOT_LOAD || row.kind == REF_X86_TLV_LOAD) {
        bool is_move =
            info.offset - decoder->atom->offset >= 2 && decoder->section->data[info.offset - 2] == X86_MOV;
        if (!is_move && row.kind == REF_X86_TLV_LOAD)
            return refuse(decoder, "is for a thread-local variable, and not in a movq");
        reloc->kind = is_move ? row.kind : REF_GOT_PC32;
    }
    // With a symbol, the assembler has already taken off the bytes that follow the field.
    uint64_t value = stored_value(decoder, info);
    if (info.is_external)
        return aim(decoder, reloc, info, value - (1U << info.size_log2));
    if (!aim(decoder, reloc, info, decoder->section->address + info.offset + row.trailing + value))
        return false;
    reloc->addend = (int64_t)((uint64_t)reloc->addend - row.trailing);
    return true;
}

static bool decode_arm(Decoder *decoder, RelocationInfo info, const RelocationInfo *addend, MachoReloc *reloc)
{
    bool is_whole_word = info.size_log2 == 3 && !info.is_pc_relative;
    if (info.type == ARM64_RELOC_AUTHENTICATED_POINTER && is_whole_word && !addend &&
        decoder->arch == MACHO_ARM64E)
        return decode_signed_pointer(decoder, info, reloc);
    RelocRow row = arm_rows[info.type];
    if (info.type == ARM64_RELOC_POINTER_TO_GOT && is_whole_word && info.is_external)
        row.kind = REF_GOT_POINTER;
    else if (!fits_row(info, row))
        return refuse(decoder, "is of an unsupported type");
    if (addend && (addend->offset != info.offset || (row.kind != REF_ARM_BRANCH && row.kind != REF_ARM_PAGE &&
                                                     row.kind != REF_ARM_PAGE_OFFSET)))
        return refuse(decoder, "cannot have an addend");
    reloc->kind = row.kind;
    return aim(decoder, reloc, info, addend ? (uint64_t)sign_extend(addend->target, 24) : 0);
}

// `prefix` is the subtractor or addend before it, or null. Returns how many relocations it makes.
ALWAYS_INLINE uint32_t decode(Decoder *decoder, RelocationInfo info, const RelocationInfo *prefix,
                              MachoReloc *relocs)
{
    bool is_x86 = decoder->arch == MACHO_X86_64;
    bool is_plain = info.type == X86_64_RELOC_UNSIGNED && !info.is_pc_relative && info.size_log2 >= 2;
    relocs[0] = (MachoReloc){info.offset};
    if (prefix && (is_x86 || prefix->type == ARM64_RELOC_SUBTRACTOR))
        return is_plain ? 2 * decode_difference(decoder, *prefix, info, relocs)
                        : refuse(decoder, "is not a valid pair");
    if (is_plain && !prefix)
        return decode_pointer(decoder, info, relocs);
    return is_x86 ? decode_x86(decoder, info, relocs) : decode_arm(decoder, info, prefix, relocs);
}

static bool is_prefix(const Decoder *decoder, RelocationInfo info)
{
    return decoder->arch == MACHO_X86_64
               ? info.type == X86_64_RELOC_SUBTRACTOR
               : info.type == ARM64_RELOC_SUBTRACTOR || info.type == ARM64_RELOC_ADDEND;
}

static int compare_offsets(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const MachoReloc *)a)->offset, ((const MachoReloc *)b)->offset);
}

static void share_out(Worker *worker, MachoSection *section, const MachoReloc *found, uint32_t count)
{
    MachoReloc *relocs = NEW_ARRAY(&worker->arena, MachoReloc, count);
    Atom *atom = section->atoms;
    for (uint32_t i = 0; i < count; i++) {
        while (found[i].offset - atom->offset >= atom->size)
            atom++;
        if (!atom->reloc_count++)
            atom->relocs = relocs + i;
        relocs[i] = found[i];
        relocs[i].offset -= atom->offset;
    }
}

// Assemblers list relocations by falling offset, so they are read from the end.
static void read_section(Decoder *decoder, Worker *worker, MachoSection *section, Scratch *scratch)
{
    const MachoFile *file = decoder->file;
    const RelocationInfo *infos = (const RelocationInfo *)(file->bytes.data + section->header->relocs_offset);
    MachoReloc *found = scratch_get(&worker->arena, scratch, section->header->reloc_count * sizeof *found);
    uint32_t count = 0, previous = 0;
    bool is_sorted = true;
    decoder->section = section;
    decoder->atom = section->atoms;
    for (uint32_t i = section->header->reloc_count; i;) {
        RelocationInfo info = infos[--i];
        const RelocationInfo *prefix = i && is_prefix(decoder, infos[i - 1]) ? &infos[--i] : NULL;
        if (info.offset - decoder->atom->offset >= decoder->atom->size)
            decoder->atom = section_atom_at(section, info.offset);
        if (atom_flags(decoder->atom) & ATOM_DISCARDED)
            continue;
        bool fits =
            range_fits(info.offset - decoder->atom->offset, 1U << info.size_log2, decoder->atom->size);
        uint32_t made = fits ? decode(decoder, info, prefix, found + count)
                             : refuse(decoder, "lies outside its section, or across a symbol");
        if (!made) {
            diag_error(worker, DIAG_ORDER(file->number, 0), "%s: the relocation of type %u at %s,%s+0x%x %s",
                       file->name, (unsigned)info.type, section->segment_name, section->name, info.offset,
                       decoder->problem);
            return;
        }
        count += made;
        is_sorted &= info.offset >= previous;
        previous = info.offset;
    }
    if (!is_sorted)
        sort_stable(&worker->arena, found, count, sizeof *found, compare_offsets, NULL);
    share_out(worker, section, found, count);
}

// Newer systems take initialisers as offsets from the header, which need no fixing up.
static void convert_initializers(Worker *worker, MachoSection *section)
{
    strncpy(section->segment_name, "__TEXT", sizeof section->segment_name);
    strncpy(section->name, "__init_offsets", sizeof section->name);
    section->flags = S_INIT_FUNC_OFFSETS;
    for (Atom *atom = section->atoms; atom < section->atoms + section->atom_count; atom++) {
        // Even an empty one, as padding before it would read as an initialiser.
        atom->align_log2 = 2;
        if (!atom->size || (atom_flags(atom) & ATOM_DISCARDED))
            continue;
        if (atom->reloc_count != 1 || !ref_is_pointer(atom->relocs->kind)) {
            macho_damaged(worker, section->file, "an initialiser is not a pointer to a function");
            return;
        }
        atom->size = 4;
        atom->relocs->kind = REF_IMAGE32;
    }
}

void macho_read_relocs(const MachoLink *link, Worker *worker, MachoFile *file, Scratch *scratch)
{
    Decoder decoder = {file, .arch = link->target.arch,
                       .uses_init_offsets = darwin_uses_init_offsets(link->options, &link->target)};
    decoder.signs_descriptors =
        decoder.arch == MACHO_ARM64E && link->options->kind != DARWIN_OBJECT &&
        apple_target_is_at_least(&link->target, APPLE_VERSION(12, 0), APPLE_VERSION(15, 0));
    for (uint32_t i = 0; i < file->section_count; i++) {
        MachoSection *section = &file->sections[i];
        if (section->atom_count && section->header->reloc_count && section->role != ROLE_UNWIND)
            read_section(&decoder, worker, section, scratch);
        if ((section->flags & SECTION_TYPE) == S_MOD_INIT_FUNC_POINTERS && !decoder.problem &&
            decoder.uses_init_offsets)
            convert_initializers(worker, section);
    }
}
