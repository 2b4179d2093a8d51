// Reading __TEXT,__eh_frame. An FDE is kept only for a function that has no compact form.
#include "base/bisect.h"
#include "base/diag.h"
#include "base/reader.h"
#include "base/sort.h"
#include "macho/input/object.h"
#include "macho/unwind/input.h"
#include "macho/unwind/unwind_info.h"

// How a pointer is stored.
enum {
    EH_POINTER = 0x00,
    EH_UDATA4 = 0x03,
    EH_UDATA8 = 0x04,
    EH_SDATA4 = 0x0b,
    EH_SDATA8 = 0x0c,
    EH_FORM = 0x0f
};
enum { EH_PC_RELATIVE = 0x10, EH_INDIRECT = 0x80, EH_OMITTED = 0xff };

#define RECORD_HEADER_SIZE 8 // its length, and the distance back to its CIE, which is 0 in a CIE
#define MOST_FDE_RELOCS 4

typedef struct {
    Atom *atom;
    uint8_t function_encoding, lsda_encoding;
    bool has_augmentation_data;
} Cie;

typedef struct {
    UnwindReader *unwind;
    MachoSection *section;
    Arena *arena;
    uint32_t reloc_count;
    RelocationInfo *relocs; // by rising offset
    VEC(Cie) cies;          // likewise
    const char *problem;
} FrameReader;

static bool refuse(FrameReader *reader, const char *problem)
{
    if (!reader->problem)
        reader->problem = problem;
    return false;
}

static int compare_relocs(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64(((const RelocationInfo *)a)->offset, ((const RelocationInfo *)b)->offset);
}

// The first at that offset or past it.
static uint32_t first_reloc_at(const FrameReader *reader, uint64_t offset)
{
    uint32_t index = 0;
    BISECT(index, reader->reloc_count, reader->relocs[index].offset < offset);
    return index;
}

static uint64_t offset_of(const FrameReader *reader, const Reader *record)
{
    return (uint64_t)(record->next - reader->section->data);
}

// Reads a field as it would be if the object were linked alone, at its own addresses.
static uint64_t read_relocated(FrameReader *reader, Reader *record, unsigned size)
{
    const MachoFile *file = reader->section->file;
    unsigned subtractor =
        reader->unwind->link->target.arch == MACHO_X86_64 ? X86_64_RELOC_SUBTRACTOR : ARM64_RELOC_SUBTRACTOR;
    uint64_t offset = offset_of(reader, record), value = read_uint(record, size);
    for (uint32_t i = first_reloc_at(reader, offset);
         i < reader->reloc_count && reader->relocs[i].offset == offset; i++) {
        RelocationInfo info = reader->relocs[i];
        if ((info.type != subtractor && info.type != X86_64_RELOC_UNSIGNED) ||
            (info.is_external &&
             (info.target >= file->symbol_count || !nlist_is(&file->nlists[info.target], N_SECT))))
            refuse(reader, "refers to something outside its object");
        else if (info.is_external)
            value +=
                info.type == subtractor ? -file->nlists[info.target].value : file->nlists[info.target].value;
    }
    return (uint64_t)sign_extend(value, 8 * size);
}

// 0 for an encoding that veld cannot move.
static unsigned size_of_pointer(uint8_t encoding)
{
    if ((encoding & ~EH_FORM) != EH_PC_RELATIVE)
        return 0;
    unsigned form = encoding & EH_FORM;
    return form == EH_SDATA4 || form == EH_UDATA4                         ? 4
           : form == EH_POINTER || form == EH_SDATA8 || form == EH_UDATA8 ? 8
                                                                          : 0;
}

static bool read_personality(FrameReader *reader, Reader *record, Atom *atom)
{
    const MachoFile *file = reader->section->file;
    bool is_x86 = reader->unwind->link->target.arch == MACHO_X86_64;
    uint64_t encoding = read_uint(record, 1), offset = offset_of(reader, record);
    uint32_t index = first_reloc_at(reader, offset);
    RelocationInfo info = index < reader->reloc_count ? reader->relocs[index] : (RelocationInfo){0};
    if (!reader_skip(record, 4) || encoding != (EH_INDIRECT | EH_PC_RELATIVE | EH_SDATA4) ||
        info.offset != offset || info.type != (is_x86 ? X86_64_RELOC_GOT : ARM64_RELOC_POINTER_TO_GOT) ||
        !info.is_external || info.target >= file->symbol_count || !file->symbols[info.target])
        return refuse(reader, "does not reach its personality routine through the GOT");
    atom->relocs = NEW(reader->arena, MachoReloc);
    *atom->relocs =
        (MachoReloc){(uint32_t)offset - atom->offset, REF_GOT_PC32, .symbol = file->symbols[info.target]};
    atom->reloc_count = 1;
    return true;
}

static bool read_cie(FrameReader *reader, Reader record, Atom *atom)
{
    Cie cie = {atom, EH_POINTER, EH_OMITTED};
    uint64_t version = read_uint(&record, 1);
    const char *augmentation = read_text(&record);
    read_uleb128(&record); // the units of code and of data
    read_uleb128(&record);
    (void)(version == 1 ? read_uint(&record, 1) : read_uleb128(&record)); // the return address's register
    cie.has_augmentation_data = augmentation[0] == 'z';
    if (cie.has_augmentation_data)
        read_uleb128(&record);
    for (const char *letter = augmentation + cie.has_augmentation_data; *letter; letter++) {
        if (*letter == 'L')
            cie.lsda_encoding = (uint8_t)read_uint(&record, 1);
        else if (*letter == 'R')
            cie.function_encoding = (uint8_t)read_uint(&record, 1);
        else if (*letter == 'P' ? !read_personality(reader, &record, atom) : !strchr("SBG", *letter))
            return refuse(reader, "has an unknown augmentation");
    }
    VEC_PUSH(reader->arena, &reader->cies, cie);
    if (record.overrun || (version != 1 && version != 3))
        return refuse(reader, "is not a CIE of version 1 or 3");
    return (size_of_pointer(cie.function_encoding) &&
            (cie.lsda_encoding == EH_OMITTED || size_of_pointer(cie.lsda_encoding))) ||
           refuse(reader, "has pointers that are not relative");
}

static const Cie *find_cie(const FrameReader *reader, uint64_t offset)
{
    const Cie *cie = reader->cies.items;
    for (uint32_t count = reader->cies.count; count > 1; count -= count / 2)
        cie += cie[count / 2].atom->offset <= offset ? count / 2 : 0;
    return cie && cie->atom->offset == offset ? cie : NULL;
}

static Unwind *compact_record_at(const UnwindReader *reader, uint64_t address)
{
    const FunctionRecord *record = reader->records.items;
    for (uint32_t count = reader->compact_count; count > 1; count -= count / 2)
        record += record[count / 2].address <= address ? count / 2 : 0;
    return reader->compact_count && record->address == address ? record->unwind : NULL;
}

static void add_reloc(Atom *atom, uint64_t offset, RefKind kind, Atom *target, uint32_t addend)
{
    atom->relocs[atom->reloc_count++] =
        (MachoReloc){(uint32_t)offset - atom->offset, (uint8_t)kind, true, .atom = target, .addend = addend};
}

static bool read_lsda(FrameReader *reader, Reader *record, const Cie *cie, Atom *atom)
{
    if (!cie->has_augmentation_data || !read_uleb128(record) || cie->lsda_encoding == EH_OMITTED)
        return true;
    unsigned size = size_of_pointer(cie->lsda_encoding);
    uint64_t place = offset_of(reader, record), distance = read_relocated(reader, record, size);
    if (!distance || record->overrun)
        return true;
    uint32_t offset;
    Atom *lsda = unwind_atom_at(reader->section->file, reader->section->address + place + distance, &offset);
    if (lsda)
        add_reloc(atom, place, size == 8 ? REF_PC64 : REF_PC32, lsda, offset);
    return lsda || refuse(reader, "has an LSDA that is in no section");
}

static bool read_fde(FrameReader *reader, Reader record, const Cie *cie, Atom *atom)
{
    UnwindReader *owner = reader->unwind;
    const DarwinOptions *options = owner->link->options;
    unsigned size = size_of_pointer(cie->function_encoding);
    uint64_t place = offset_of(reader, &record);
    uint64_t address = reader->section->address + place + read_relocated(reader, &record, size);
    uint64_t length = read_relocated(reader, &record, size);
    if (record.overrun)
        return refuse(reader, "is cut short");
    Unwind *unwind = compact_record_at(owner, address);
    bool is_compact = unwind && (unwind->encoding & UNWIND_MODE_MASK);
    bool keeps_all =
        options->no_compact_unwind || options->keep_dwarf_unwind || options->kind == DARWIN_OBJECT;
    if (!length || (is_compact && !keeps_all))
        return true;
    uint32_t offset;
    Atom *function = unwind_atom_at(owner->file, address, &offset);
    if (!function || (atom_flags(function) & ATOM_DISCARDED))
        return function || refuse(reader, "is for no function");

    atom->relocs = NEW_ARRAY(reader->arena, MachoReloc, MOST_FDE_RELOCS);
    add_reloc(atom, atom->offset + 4, REF_DELTA32, atom, 4);
    add_reloc(atom, atom->offset + 4, REF_MINUS, cie->atom, 0);
    add_reloc(atom, place, size == 8 ? REF_PC64 : REF_PC32, function, offset);
    if (!unwind) {
        unwind = NEW(reader->arena, Unwind);
        VEC_PUSH(reader->arena, &owner->records, (FunctionRecord){address, function, unwind});
    }
    if (!is_compact)
        *unwind = (Unwind){NULL, offset, (uint32_t)length, unwind_dwarf_mode(owner->link->target.arch)};
    unwind->fde = atom;
    return read_lsda(reader, &record, cie, atom) && (!record.overrun || refuse(reader, "is cut short"));
}

static bool read_record(FrameReader *reader, Atom *atom)
{
    Reader record = reader_over((Bytes){atom->data + 4, atom->size - 4}, false);
    uint64_t distance = read_relocated(reader, &record, 4);
    if (!distance)
        return read_cie(reader, record, atom);
    const Cie *cie = find_cie(reader, atom->offset + 4 - distance);
    return cie ? read_fde(reader, record, cie, atom) : refuse(reader, "follows no CIE");
}

// Gives the size of the record at `offset`, or 0 at the end.
static uint32_t size_of_record(FrameReader *reader, uint64_t offset)
{
    const MachoSection *section = reader->section;
    uint64_t size =
        range_fits(offset, 4, section->size) ? load_le32(section->data + offset) + (uint64_t)4 : 4;
    if (size == 4)
        return 0;
    // Padding between records would read as their end.
    if (size < RECORD_HEADER_SIZE || size % 4 || !range_fits(offset, size, section->size))
        return refuse(reader, "has an invalid length");
    return (uint32_t)size;
}

bool read_frames(UnwindReader *unwind, MachoSection *section)
{
    Arena *arena = &unwind->worker->arena;
    uint32_t reloc_count = section->header->reloc_count, count = 0, offset = 0;
    FrameReader reader = {unwind, section, arena, reloc_count, NEW_ARRAY(arena, RelocationInfo, reloc_count)};
    for (uint32_t i = 0; i < reloc_count; i++)
        reader.relocs[i] = raw_relocations(section)[reloc_count - 1 - i];
    sort_stable(arena, reader.relocs, reloc_count, sizeof(RelocationInfo), compare_relocs, NULL);
    for (uint32_t size; (size = size_of_record(&reader, offset)); offset += size)
        count++;

    Atom *atoms = NEW_ARRAY(arena, Atom, count);
    for (uint32_t i = 0; i < count && !reader.problem; i++) {
        offset = i ? offset + atoms[i - 1].size : 0;
        atoms[i] = (Atom){section->data + offset, .section = section, .offset = offset,
                          .size = size_of_record(&reader, offset), .align_log2 = 2};
        read_record(&reader, &atoms[i]);
    }
    if (reader.problem)
        return diag_error(unwind->worker, DIAG_ORDER(unwind->file->number, 0),
                          "%s: the record at __eh_frame+0x%x %s", unwind->file->name, offset, reader.problem);
    if (count) {
        section->atoms = atoms;
        section->atom_count = count;
    }
    return true;
}
