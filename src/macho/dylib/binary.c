// Reading a Mach-O dylib, or the executable that a bundle is for.
#include "base/diag.h"
#include "macho/dylib/library.h"
#include "macho/format.h"
#include "macho/linkedit/export_trie.h"

typedef struct {
    Worker *worker;
    const AppleTarget *target;
    Library *library;
    const FileRange *trie;
    const SymtabCommand *symbols;
} DylibReader;

static bool damaged(const DylibReader *reader, const char *cause)
{
    return diag_error(reader->worker, reader->library->order, "%s: damaged dylib: %s",
                      reader->library->file.path, cause);
}

// The string of a command that has its offset first. Null if it is not whole.
static const char *text_of(const LoadCommand *command)
{
    const TextCommand *holder = (const TextCommand *)command;
    if (command->size < sizeof *holder || holder->text_offset >= command->size)
        return NULL;
    const char *text = (const char *)command + holder->text_offset;
    return memchr(text, 0, command->size - holder->text_offset) ? text : NULL;
}

static bool add_text(DylibReader *reader, const LoadCommand *command, TextList *list)
{
    const char *text = text_of(command);
    if (text)
        VEC_PUSH(&reader->worker->arena, list, text);
    return text;
}

static void add_platform(DylibReader *reader, uint32_t platform, uint32_t min_version)
{
    if (platform < APPLE_PLATFORM_COUNT)
        reader->library->platforms |= 1U << platform;
    if (platform == reader->target->platform)
        reader->library->min_version = min_version;
}

// The older commands have no platforms for simulators, which were all for x86.
static bool read_version_min(DylibReader *reader, const LoadCommand *command, ApplePlatform device,
                             ApplePlatform simulator)
{
    if (command->size < sizeof(VersionMinCommand))
        return false;
    add_platform(reader, reader->target->arch == MACHO_X86_64 ? simulator : device,
                 ((const VersionMinCommand *)command)->minimum);
    return true;
}

static bool read_identity(Dylib *dylib, const LoadCommand *command)
{
    const DylibCommand *identity = (const DylibCommand *)command;
    if (command->size < sizeof *identity)
        return false;
    dylib->current_version = identity->current_version;
    dylib->compatibility_version = identity->compatibility_version;
    dylib->install_name = text_of(command);
    return dylib->install_name;
}

// False if the command is too short for what it should hold.
static bool read_command(DylibReader *reader, const LoadCommand *command)
{
    Library *library = reader->library;
    const BuildVersionCommand *build = (const BuildVersionCommand *)command;
    switch (command->command) {
    case LC_ID_DYLIB:
        return read_identity(&library->dylib, command);
    case LC_REEXPORT_DYLIB:
        return add_text(reader, command, &library->reexported_names);
    case LC_RPATH:
        return add_text(reader, command, &library->rpaths);
    case LC_SUB_CLIENT:
        return add_text(reader, command, &library->clients);
    case LC_SUB_FRAMEWORK:
        library->umbrella = text_of(command);
        return library->umbrella;
    case LC_DYLD_INFO:
    case LC_DYLD_INFO_ONLY:
        if (command->size >= sizeof(DyldInfoCommand))
            reader->trie = &((const DyldInfoCommand *)command)->exports;
        return command->size >= sizeof(DyldInfoCommand);
    case LC_DYLD_EXPORTS_TRIE:
        reader->trie = &((const LinkeditCommand *)command)->data;
        return command->size >= sizeof(LinkeditCommand);
    case LC_SYMTAB:
        reader->symbols = (const SymtabCommand *)command;
        return command->size >= sizeof(SymtabCommand);
    case LC_BUILD_VERSION:
        if (command->size >= sizeof *build)
            add_platform(reader, build->platform, build->minimum);
        return command->size >= sizeof *build;
    case LC_VERSION_MIN_MACOSX:
        return read_version_min(reader, command, APPLE_MACOS, APPLE_MACOS);
    case LC_VERSION_MIN_IPHONEOS:
        return read_version_min(reader, command, APPLE_IOS, APPLE_IOS_SIMULATOR);
    case LC_VERSION_MIN_TVOS:
        return read_version_min(reader, command, APPLE_TVOS, APPLE_TVOS_SIMULATOR);
    case LC_VERSION_MIN_WATCHOS:
        return read_version_min(reader, command, APPLE_WATCHOS, APPLE_WATCHOS_SIMULATOR);
    default:
        return true;
    }
}

static bool read_trie(DylibReader *reader)
{
    Arena *arena = &reader->worker->arena;
    Bytes file = reader->library->file.bytes;
    TrieExportList exports = {0};
    if (!range_fits(reader->trie->offset, reader->trie->size, file.size) ||
        !export_trie_read(arena, (Bytes){file.data + reader->trie->offset, reader->trie->size}, &exports))
        return damaged(reader, "its export trie is malformed");
    VEC_RESERVE(arena, &reader->library->own, exports.count);
    VEC_EACH (symbol, &exports)
        library_add_export(arena, reader->library, symbol->name, symbol->size,
                           symbol->flags & TRIE_WEAK_DEFINITION,
                           (symbol->flags & TRIE_KIND_MASK) == TRIE_THREAD_LOCAL);
    return true;
}

// A dylib from before tries has only its symbol table.
static bool read_symbol_table(DylibReader *reader)
{
    const SymtabCommand *table = reader->symbols;
    Bytes file = reader->library->file.bytes;
    if (!range_fits(table->symbols_offset, (uint64_t)table->symbol_count * sizeof(Nlist), file.size) ||
        !range_fits(table->strings_offset, table->strings_size, file.size))
        return damaged(reader, "its symbol table lies past its end");
    const char *strings = (const char *)file.data + table->strings_offset;
    for (uint32_t i = 0; i < table->symbol_count; i++) {
        const Nlist *symbol = (const Nlist *)(file.data + table->symbols_offset) + i;
        if ((symbol->type & (N_STAB | N_PEXT | N_EXT)) != N_EXT || (symbol->type & N_TYPE) == N_UNDF)
            continue;
        if (symbol->name >= table->strings_size ||
            !memchr(strings + symbol->name, 0, table->strings_size - symbol->name))
            return damaged(reader, "a symbol's name lies outside its table");
        library_add_export(&reader->worker->arena, reader->library, strings + symbol->name,
                           strlen(strings + symbol->name), symbol->description & N_WEAK_DEF, false);
    }
    return true;
}

bool read_binary_dylib(Worker *worker, const AppleTarget *target, Library *library)
{
    DylibReader reader = {worker, target, library};
    Dylib *dylib = &library->dylib;
    Bytes file = library->file.bytes;
    const MachHeader *header = (const MachHeader *)file.data;
    MachoArch arch = macho_arch_of_cpu(header->cpu_type, header->cpu_subtype);
    dylib->is_skipped = arch != target->arch && !(arch == MACHO_ARM64E && target->arch == MACHO_ARM64);
    if (dylib->is_skipped)
        return true;
    if (!range_fits(sizeof *header, header->commands_size, file.size))
        return damaged(&reader, "its load commands lie past its end");
    dylib->is_executable = header->file_type == MH_EXECUTE;
    dylib->is_dead_strippable = header->flags & MH_DEAD_STRIPPABLE_DYLIB;
    dylib->is_extension_safe = header->flags & MH_APP_EXTENSION_SAFE;
    for (uint32_t i = 0, offset = 0; i < header->command_count; i++) {
        const LoadCommand *command = (const LoadCommand *)(file.data + sizeof *header + offset);
        if (!range_fits(offset, sizeof *command, header->commands_size) || command->size < sizeof *command ||
            !range_fits(offset, command->size, header->commands_size) || !read_command(&reader, command))
            return damaged(&reader, arena_format(&worker->arena, "load command %u is cut short", i));
        offset += command->size;
    }
    if (dylib->is_executable)
        dylib->install_name = library->file.path;
    if (!dylib->install_name)
        return damaged(&reader, "it has no install name");
    return reader.trie ? read_trie(&reader) : !reader.symbols || read_symbol_table(&reader);
}
