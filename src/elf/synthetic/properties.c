#include "elf/synthetic/properties.h"

#include "base/name_map.h"
#include "base/reader.h"
#include "base/sort.h"
#include "elf/input/elf_file.h"
#include "elf/input/shared.h"
#include "elf/synthetic/notes.h"
#include "elf/synthetic/record_buffer.h"
#include "elf/synthetic/tally.h"
#include "elf/synthetic/x86_reports.h"

#define MEMORY_SEAL 3U
#define NEEDED 0xb0008000U
#define NEEDS_INDIRECT_EXTERN_ACCESS 1U
#define X86_FEATURES 0xc0000002U
#define FEATURES 0xc0000000U // of AArch64 and of RISC-V
#define X86_ISA_NEEDED 0xc0008002U
#define X86_ISA_USED 0xc0010002U

enum { AARCH64_GCS = 1 << 2 };
enum { RISCV_UNLABELED_PADS = 1 << 0, RISCV_SHADOW_STACK = 1 << 1, RISCV_SIGNATURE_PADS = 1 << 2 };

// A property's type says how its 32-bit values combine.
typedef enum {
    COMBINE_UNKNOWN,
    COMBINE_AND, // a missing one counts as 0
    COMBINE_OR,
    COMBINE_OR_IF_ALL, // dropped unless every object has it
} Combining;

typedef struct {
    uint32_t type, value;
    uint32_t files; // how many have it
    const InputFile *last_file;
    uint32_t last_value;
} Property;

typedef struct {
    Link *link;
    NameMap by_type;
    VEC(Property *) list;
} Properties;

static Combining combining_of(const Link *link, uint32_t type)
{
    if (type >= 0xb0000000 && type <= 0xb000ffff)
        return type < 0xb0008000 ? COMBINE_AND : COMBINE_OR;
    bool is_x86 = link->target->machine == EM_X86_64 || link->target->machine == EM_386;
    if (is_x86 && type >= X86_FEATURES && type <= 0xc0017fff)
        return type < 0xc0008000 ? COMBINE_AND : type < 0xc0010000 ? COMBINE_OR : COMBINE_OR_IF_ALL;
    return (link->target->machine == EM_AARCH64 || link->target->machine == EM_RISCV) && type == FEATURES
               ? COMBINE_AND
               : COMBINE_UNKNOWN;
}

static Property *property_of(Properties *properties, uint32_t type)
{
    Arena *arena = properties->link->arena;
    Property *property = name_map_get(&properties->by_type, &type, sizeof type);
    if (!property) {
        property = NEW(arena, Property);
        *property = (Property){type, combining_of(properties->link, type) == COMBINE_AND ? UINT32_MAX : 0};
        *name_map_at(arena, &properties->by_type, &property->type, sizeof type) = property;
        VEC_PUSH(arena, &properties->list, property);
    }
    return property;
}

static bool read_descriptor(Properties *properties, const InputFile *file, Reader reader)
{
    while (reader.left) {
        uint32_t type = (uint32_t)read_uint(&reader, 4);
        uint64_t size = read_uint(&reader, 4);
        const uint8_t *data = reader_skip(&reader, size);
        if (reader.overrun)
            return false;
        reader_skip(&reader,
                    min_u64(align_up(size, elf_word_size(properties->link->form)) - size, reader.left));
        Combining combining = combining_of(properties->link, type);
        if (size != 4 || combining == COMBINE_UNKNOWN)
            continue;
        Property *property = property_of(properties, type);
        uint32_t value = (uint32_t)load_uint(data, 4, reader.big_endian);
        property->value = combining == COMBINE_AND ? property->value & value : property->value | value;
        property->files += property->last_file != file;
        property->last_file = file;
        property->last_value = value;
    }
    return true;
}

static bool read_notes(Properties *properties, const InputFile *file, Bytes section)
{
    ElfForm form = properties->link->form;
    for (Reader reader = reader_over(section, form.big_endian); reader.left;) {
        uint64_t name_size = read_uint(&reader, 4), size = read_uint(&reader, 4),
                 type = read_uint(&reader, 4);
        const uint8_t *name = reader_skip(&reader, align_up(name_size, 4)),
                      *descriptor = reader_skip(&reader, size);
        if (reader.overrun)
            return false;
        reader_skip(&reader, min_u64(align_up(size, elf_word_size(form)) - size, reader.left));
        if (type == NT_GNU_PROPERTY_TYPE_0 && name_size == 4 && memcmp(name, "GNU", 4) == 0 &&
            !read_descriptor(properties, file, reader_over((Bytes){descriptor, size}, form.big_endian)))
            return false;
    }
    return true;
}

static int compare_types(const void *a, const void *b, const void *context)
{
    (void)context;
    return compare_u64((*(Property *const *)a)->type, (*(Property *const *)b)->type);
}

static void build_note(Link *link, const Properties *properties)
{
    RecordBuffer out = {link};
    if (link->options->memory_seal && !link_is_relocatable(link)) {
        record_put(&out, MEMORY_SEAL, 4);
        record_put(&out, 0, 4);
    }
    VEC_EACH (property, &properties->list) {
        if (!(*property)->value)
            continue;
        record_put(&out, (*property)->type, 4);
        record_put(&out, 4, 4);
        record_put(&out, (*property)->value, 4);
        record_pad(&out, elf_word_size(link->form));
    }
    if (out.bytes.count)
        use_note(link, SYNTHETIC_PROPERTY_NOTE, "GNU", NT_GNU_PROPERTY_TYPE_0,
                 (Bytes){(const uint8_t *)out.bytes.items, out.bytes.count});
}

// Of the file that was read last.
static uint32_t value_in_file(const Properties *properties, const InputFile *file, uint32_t type)
{
    const Property *property = name_map_get(&properties->by_type, &type, sizeof type);
    return property && property->last_file == file ? property->last_value : 0;
}

static void apply_x86_options(Properties *properties)
{
    const Options *options = properties->link->options;
    Property *features = property_of(properties, X86_FEATURES);
    features->value = (features->files ? features->value : 0) | options->forced_x86_features |
                      (options->force_ibt ? GNU_PROPERTY_X86_FEATURE_1_IBT : 0);
    // A retpoline has no landing pad, and returns to where no call was made.
    if (options->retpoline_plt && !link_is_relocatable(properties->link))
        features->value &= ~(uint32_t)(GNU_PROPERTY_X86_FEATURE_1_IBT | GNU_PROPERTY_X86_FEATURE_1_SHSTK);
    properties->link->tables->x86_features = features->value;
    if (options->needed_x86_isa)
        property_of(properties, X86_ISA_NEEDED)->value |= options->needed_x86_isa;
}

// Forcing a mark on the output warns of the objects that lack it, unless an option says otherwise.
static void report_unmarked(Properties *properties, const InputFile *file, uint32_t feature, Report report,
                            bool is_forced, const char *what)
{
    Link *link = properties->link;
    if (report == REPORT_DEFAULT)
        report = is_forced ? REPORT_WARNING : REPORT_IGNORE;
    if (report != REPORT_IGNORE && !(value_in_file(properties, file, FEATURES) & feature))
        diag_add(link->worker, report == REPORT_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING,
                 DIAG_ORDER(file->id, 0),
                 arena_format(link->arena, "%s: is not marked as fit for %s",
                              file_display_name(link->arena, file), what));
}

static void check_features(Properties *properties, const InputFile *file)
{
    const Options *options = properties->link->options;
    if (properties->link->target->machine == EM_AARCH64) {
        report_unmarked(properties, file, GNU_PROPERTY_AARCH64_FEATURE_1_BTI, options->bti_report,
                        options->force_bti, "BTI; compile it with -mbranch-protection");
        report_unmarked(properties, file, AARCH64_GCS, options->gcs_report, options->gcs == MARK_ALWAYS,
                        "GCS; compile it with -mbranch-protection");
    } else if (properties->link->target->machine == EM_RISCV) {
        report_unmarked(properties, file, RISCV_SHADOW_STACK, options->zicfiss_report,
                        options->zicfiss == MARK_ALWAYS, "a shadow stack; compile it with -fcf-protection");
        report_unmarked(properties, file, RISCV_UNLABELED_PADS, options->zicfilp_unlabeled_report, false,
                        "unlabeled landing pads");
        report_unmarked(properties, file, RISCV_SIGNATURE_PADS, options->zicfilp_signature_report, false,
                        "landing pads with signatures");
    }
}

// One library without the mark makes the loader refuse the program, or run it unguarded.
static void check_libraries_for_gcs(Link *link)
{
    Properties properties = {link};
    VEC_EACH (place, &link->libraries) {
        const InputFile *library = *place;
        VEC_EACH (segment, &library->shared->segments)
            if (segment->type == PT_GNU_PROPERTY &&
                range_fits(segment->offset, segment->file_size, library->bytes.size))
                read_notes(&properties, library,
                           (Bytes){library->bytes.data + segment->offset, segment->file_size});
        if (library->shared->is_needed)
            report_unmarked(&properties, library, AARCH64_GCS, link->options->gcs_library_report, false,
                            "GCS");
    }
}

static uint32_t with_mark(uint32_t features, uint32_t mark, MarkPolicy policy)
{
    return policy == MARK_ALWAYS ? features | mark : policy == MARK_NEVER ? features & ~mark : features;
}

static void apply_feature_options(Properties *properties)
{
    Link *link = properties->link;
    const Options *options = link->options;
    Property *features = property_of(properties, FEATURES);
    uint32_t value = features->files ? features->value : 0;
    if (link->target->machine == EM_RISCV) {
        // The PLT has no landing pads.
        if (!link_is_relocatable(link))
            value &= ~(uint32_t)(RISCV_UNLABELED_PADS | RISCV_SIGNATURE_PADS);
        features->value = with_mark(value, RISCV_SHADOW_STACK, options->zicfiss);
        return;
    }
    value |= options->force_bti ? GNU_PROPERTY_AARCH64_FEATURE_1_BTI : 0;
    link->tables->aarch64_features = features->value = with_mark(value, AARCH64_GCS, options->gcs);
    if ((features->value & AARCH64_GCS) && options->gcs_library_report > REPORT_IGNORE)
        check_libraries_for_gcs(link);
}

void merge_properties(Link *link)
{
    bool is_x86 = combining_of(link, X86_FEATURES) == COMBINE_AND;
    Properties properties = {link};
    bool reports_x86 = is_x86 && wants_x86_reports(link->options);
    uint32_t file_count = 0;
    VEC_EACH (place, &link->objects) {
        const InputFile *file = *place;
        bool counts = file->kind == FILE_OBJECT && !file->just_symbols && !file->state.binary;
        file_count += counts;
        Bytes section;
        VEC_EACH (header, &file->property_notes)
            if (elf_section_bytes(link->worker, file, *header, &section) &&
                !read_notes(&properties, file, section))
                file_error(link->worker, file, "damaged: .note.gnu.property is truncated");
        if (counts)
            check_features(&properties, file);
        if (reports_x86 && counts)
            report_x86_properties(link, file,
                                  (X86Properties){value_in_file(&properties, file, X86_FEATURES),
                                                  value_in_file(&properties, file, X86_ISA_NEEDED),
                                                  value_in_file(&properties, file, X86_ISA_USED)});
    }
    VEC_EACH (property, &properties.list)
        if (combining_of(link, (*property)->type) != COMBINE_OR && (*property)->files < file_count)
            (*property)->value = 0;
    if (is_x86)
        apply_x86_options(&properties);
    if (link->options->indirect_extern_access == CHOICE_YES)
        property_of(&properties, NEEDED)->value |= NEEDS_INDIRECT_EXTERN_ACCESS;
    if (link->options->indirect_extern_access == CHOICE_NO)
        property_of(&properties, NEEDED)->value &= ~NEEDS_INDIRECT_EXTERN_ACCESS;
    if (combining_of(link, FEATURES) == COMBINE_AND)
        apply_feature_options(&properties);
    sort_stable(link->arena, (void *)properties.list.items, properties.list.count, sizeof(Property *),
                compare_types, NULL);
    build_note(link, &properties);
}
