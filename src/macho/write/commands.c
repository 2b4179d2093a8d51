// The header and the load commands. They are made twice: before layout, only for their size.
#include "base/diag.h"
#include "macho/load_commands.h"
#include "macho/write/image.h"

// Room for the command that codesign adds.
#define LEAST_HEADER_PAD 32
#define LONGEST_PATH 1024

typedef struct {
    const MachoLink *link;
    const MachoImage *image;
    TextBuffer out;
    uint32_t count;
} Commands;

// Appends a record, whose size this fills in, and any text after it.
static void add_command(Commands *commands, const void *record, size_t size, const char *text)
{
    static const char zeros[8];
    Arena *arena = commands->link->arena;
    TextBuffer *out = &commands->out;
    uint32_t start = out->count;
    text_append(arena, out, record, size);
    if (text)
        text_append(arena, out, text, strlen(text) + 1);
    text_append(arena, out, zeros, align_up(out->count, 8) - out->count);
    ((LoadCommand *)(out->items + start))->size = out->count - start;
    commands->count++;
}

#define ADD(commands, Type, ...) add_command(commands, &(Type){__VA_ARGS__}, sizeof(Type), NULL)

static void add_text(Commands *commands, uint32_t kind, const char *text)
{
    add_command(commands, &(TextCommand){kind, 0, sizeof(TextCommand)}, sizeof(TextCommand), text);
}

static void add_texts(Commands *commands, uint32_t kind, const TextList *texts)
{
    VEC_EACH (text, texts)
        add_text(commands, kind, *text);
}

static void set_name(char *field, const char *name)
{
    memcpy(field, name, strnlen(name, MACHO_NAME_SIZE));
}

MachSectionHeader macho_section_header(const MachoOutput *output)
{
    MachSectionHeader header = {.address = output->address,
                                output->size,
                                (uint32_t)output->file_offset,
                                output->align_log2,
                                .flags = output->flags,
                                output->first_indirect,
                                output->stub_size};
    set_name(header.name, output->name);
    set_name(header.segment_name, output->segment_name);
    return header;
}

static void add_segment(Commands *commands, const MachoSegment *segment)
{
    const MachoLink *link = commands->link;
    size_t size = sizeof(SegmentCommand) + segment->output_count * sizeof(MachSectionHeader);
    SegmentCommand *command = arena_alloc(link->arena, size, 8);
    *command = (SegmentCommand){LC_SEGMENT_64,        .address = segment->address, segment->memory_size,
                                segment->file_offset, segment->file_size,          segment->max_protection,
                                segment->protection,  segment->output_count,       segment->flags};
    set_name(command->name, segment->name);
    for (uint32_t i = 0; i < segment->output_count; i++)
        ((MachSectionHeader *)(command + 1))[i] =
            macho_section_header(link->outputs.items[segment->first_output + i]);
    add_command(commands, command, size, NULL);
}

static FileRange range_of(const Commands *commands, LinkeditPiece piece)
{
    return (FileRange){(uint32_t)commands->image->offsets[piece],
                       (uint32_t)commands->image->pieces[piece].size};
}

static FileRange range_if_any(const Commands *commands, LinkeditPiece piece)
{
    return commands->image->pieces[piece].size ? range_of(commands, piece) : (FileRange){0};
}

static void add_dyld_tables(Commands *commands)
{
    if (commands->link->uses_chained_fixups) {
        ADD(commands, LinkeditCommand, LC_DYLD_CHAINED_FIXUPS, 0, range_of(commands, PIECE_CHAINS));
        ADD(commands, LinkeditCommand, LC_DYLD_EXPORTS_TRIE, 0, range_of(commands, PIECE_EXPORTS));
    } else {
        ADD(commands, DyldInfoCommand, LC_DYLD_INFO_ONLY, 0, range_if_any(commands, PIECE_REBASES),
            range_if_any(commands, PIECE_BINDS), range_if_any(commands, PIECE_WEAK_BINDS),
            range_if_any(commands, PIECE_LAZY_BINDS), range_if_any(commands, PIECE_EXPORTS));
    }
}

static void add_symbol_tables(Commands *commands)
{
    FileRange symbols = range_of(commands, PIECE_SYMBOLS), strings = range_of(commands, PIECE_STRINGS);
    FileRange indirect = range_if_any(commands, PIECE_INDIRECT_SYMBOLS);
    uint32_t count = symbols.size / sizeof(Nlist), locals = commands->image->local_count;
    uint32_t defined = commands->image->exports.count;
    ADD(commands, SymtabCommand, LC_SYMTAB, 0, symbols.offset, count, strings.offset, strings.size);
    ADD(commands, DysymtabCommand, LC_DYSYMTAB, 0, 0, locals, locals, defined, locals + defined,
        count - locals - defined, .indirect_offset = indirect.offset, indirect.size / sizeof(uint32_t));
}

// 0 for a system that knows LC_BUILD_VERSION, as every Mac with an Arm processor does.
static uint32_t old_version_command(const AppleTarget *target)
{
    bool is_new = apple_target_is_at_least(target, APPLE_VERSION(10, 14), APPLE_VERSION(12, 0)) ||
                  (target->platform == APPLE_MACOS && target->arch != MACHO_X86_64);
    return is_new ? 0 : macho_version_min_command(target);
}

static void add_versions(Commands *commands)
{
    const AppleTarget *target = &commands->link->target;
    uint32_t sdk = target->sdk_version ? target->sdk_version : target->min_version,
             old = old_version_command(target);
    if (old)
        ADD(commands, VersionMinCommand, old, 0, target->min_version, sdk);
    else
        ADD(commands, BuildVersionCommand, LC_BUILD_VERSION, 0, target->platform, target->min_version, sdk);
    ADD(commands, SourceVersionCommand, LC_SOURCE_VERSION, 0, commands->link->options->source_version);
}

static void add_dylib(Commands *commands, uint32_t kind, const char *name, uint32_t current,
                      uint32_t compatible)
{
    // dyld no longer reads the timestamp. These are the values that ld64 gives.
    DylibCommand command = {kind, 0, sizeof command, kind == LC_ID_DYLIB ? 1 : 2, current, compatible};
    add_command(commands, &command, sizeof command, name);
}

static void add_dependencies(Commands *commands)
{
    VEC_EACH (place, &commands->link->dylibs) {
        const Dylib *dylib = *place;
        uint32_t kind = dylib->flags & DARWIN_REEXPORT ? LC_REEXPORT_DYLIB
                        : dylib->flags & DARWIN_UPWARD ? LC_LOAD_UPWARD_DYLIB
                        : dylib->flags & DARWIN_WEAK   ? LC_LOAD_WEAK_DYLIB
                                                       : LC_LOAD_DYLIB;
        if (dylib->ordinal > 0)
            add_dylib(commands, kind, dylib->install_name, dylib->current_version,
                      dylib->compatibility_version);
    }
}

static uint32_t linking_flags(const MachoLink *link)
{
    uint32_t flags = link->image->exports_weak_definitions ? MH_WEAK_DEFINES | MH_BINDS_TO_WEAK : 0;
    if (link->image->overriding.count)
        flags |= MH_WEAK_DEFINES;
    VEC_EACH (symbol, &link->imports)
        flags |= symbol_flags(*symbol) & SYM_WEAK ? MH_BINDS_TO_WEAK : 0;
    VEC_EACH (output, &link->outputs)
        flags |= ((*output)->flags & SECTION_TYPE) == S_THREAD_LOCAL_VARIABLES ? MH_HAS_TLV_DESCRIPTORS : 0;
    return flags;
}

static uint32_t header_flags(const MachoLink *link)
{
    const DarwinOptions *options = link->options;
    uint32_t flags = MH_DYLDLINK | linking_flags(link);
    flags |= options->force_flat_namespace ? MH_FORCE_FLAT
             : options->flat_namespace     ? 0
                                           : MH_TWOLEVEL | MH_NOUNDEFS;
    if (options->kind == DARWIN_EXECUTABLE)
        return flags | (link->slides ? MH_PIE : 0);
    if (options->kind != DARWIN_DYLIB)
        return flags;
    flags |= MH_NO_REEXPORTED_DYLIBS | (options->dead_strippable_dylib ? MH_DEAD_STRIPPABLE_DYLIB : 0) |
             (options->application_extension ? MH_APP_EXTENSION_SAFE : 0);
    VEC_EACH (dylib, &link->dylibs)
        if ((*dylib)->flags & DARWIN_REEXPORT)
            flags &= ~(uint32_t)MH_NO_REEXPORTED_DYLIBS;
    return flags;
}

// A program may start in a dylib's function.
static uint64_t entry_offset(const MachoLink *link)
{
    const MachoSymbol *entry = symbol_behind(link, link->entry);
    return (entry->atom ? macho_symbol_address(entry) : symbol_linkage(link, entry)->stub->address) -
           link->image_base;
}

static void add_commands(Commands *commands, uint64_t *uuid_offset)
{
    const MachoLink *link = commands->link;
    const DarwinOptions *options = link->options;
    VEC_EACH (segment, &link->segments)
        add_segment(commands, segment);
    if (options->kind == DARWIN_DYLIB)
        add_dylib(commands, LC_ID_DYLIB, options->install_name, options->current_version,
                  options->compatibility_version);
    if (link->initializer && !darwin_uses_init_offsets(options, &link->target))
        ADD(commands, RoutinesCommand, LC_ROUTINES_64, 0, macho_symbol_address(link->initializer));
    add_dyld_tables(commands);
    add_symbol_tables(commands);
    if (options->kind == DARWIN_EXECUTABLE)
        add_text(commands, LC_LOAD_DYLINKER, "/usr/lib/dyld");
    if (!options->no_uuid) {
        *uuid_offset = commands->out.count + offsetof(UuidCommand, uuid);
        ADD(commands, UuidCommand, LC_UUID);
    }
    add_versions(commands);
    if (options->kind == DARWIN_EXECUTABLE)
        ADD(commands, MainCommand, LC_MAIN, 0, entry_offset(link), options->stack_size.value);
    add_dependencies(commands);
    add_texts(commands, LC_RPATH, &options->rpaths);
    if (options->umbrella)
        add_text(commands, LC_SUB_FRAMEWORK, options->umbrella);
    add_texts(commands, LC_SUB_CLIENT, &options->allowable_clients);
    add_texts(commands, LC_DYLD_ENVIRONMENT, &options->dyld_environment);
    if (!options->no_function_starts)
        ADD(commands, LinkeditCommand, LC_FUNCTION_STARTS, 0, range_of(commands, PIECE_FUNCTION_STARTS));
    if (!options->no_data_in_code)
        ADD(commands, LinkeditCommand, LC_DATA_IN_CODE, 0, range_of(commands, PIECE_DATA_IN_CODE));
    const Signature *signature = &commands->image->signature;
    if (darwin_uses_signature(options, &link->target))
        ADD(commands, LinkeditCommand, LC_CODE_SIGNATURE, 0,
            {(uint32_t)signature->signed_size, (uint32_t)signature->size});
}

TextBuffer macho_make_header(const MachoLink *link, uint64_t *uuid_offset)
{
    static const uint32_t types[] = {
        [DARWIN_EXECUTABLE] = MH_EXECUTE, [DARWIN_DYLIB] = MH_DYLIB, [DARWIN_BUNDLE] = MH_BUNDLE};
    Commands commands = {link, link->image};
    text_append(link->arena, &commands.out, &(MachHeader){0}, sizeof(MachHeader));
    add_commands(&commands, uuid_offset);
    *(MachHeader *)commands.out.items =
        (MachHeader){MH_MAGIC_64,       link->cpu_type,
                     link->cpu_subtype, types[link->options->kind],
                     commands.count,    commands.out.count - (uint32_t)sizeof(MachHeader),
                     header_flags(link)};
    return commands.out;
}

static void warn_of_failure_to_start(const MachoLink *link)
{
    const AppleTarget *target = &link->target;
    if (target->arch != MACHO_X86_64 && link->image_base < 4 * GIB)
        diag_warning(link->worker, 0,
                     "the kernel starts no arm64 program whose -pagezero_size is below 4 GiB");
    if (target->arch == MACHO_X86_64 && target->platform == APPLE_MACOS &&
        target->min_version < APPLE_VERSION(10, 8))
        diag_warning(link->worker, 0,
                     "the program will need macOS 10.8 or later, as it starts through LC_MAIN");
}

uint64_t macho_header_room(MachoLink *link)
{
    const DarwinOptions *options = link->options;
    link->image = NEW(link->arena, MachoImage);
    if (options->kind == DARWIN_EXECUTABLE)
        warn_of_failure_to_start(link);
    uint64_t pad = max_u64(min_u64(options->header_pad.value, UINT32_MAX), LEAST_HEADER_PAD), uuid_offset;
    uint64_t path_count = options->kind == DARWIN_DYLIB;
    VEC_EACH (dylib, &link->dylibs)
        path_count += (*dylib)->ordinal > 0;
    if (options->header_pad_for_install_names)
        pad = max_u64(pad, path_count * LONGEST_PATH);
    return macho_make_header(link, &uuid_offset).count + pad;
}
