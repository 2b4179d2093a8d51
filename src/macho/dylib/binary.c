// Reading a Mach-O dylib, or the executable that a bundle is for.
#include "base/diag.h"
#include "macho/dylib/library.h"
#include "macho/linkedit/export_trie.h"
#include "macho/load_commands.h"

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

static void add_platform(const DylibReader *reader, BuildVersion build)
{
    if (build.platform && build.platform < APPLE_PLATFORM_COUNT)
        reader->library->platforms |= 1U << build.platform;
    if (build.platform == reader->target->platform)
        reader->library->min_version = build.min_version;
}

static void read_command(DylibReader *reader, const LoadCommand *command)
{
    Arena *arena = &reader->worker->arena;
    Library *library = reader->library;
    switch (command->command) {
    case LC_ID_DYLIB:
        library->dylib.install_name = command_text(command);
        library->dylib.current_version = ((const DylibCommand *)command)->current_version;
        library->dylib.compatibility_version = ((const DylibCommand *)command)->compatibility_version;
        break;
    case LC_REEXPORT_DYLIB:
        VEC_PUSH(arena, &library->reexported_names, command_text(command));
        break;
    case LC_RPATH:
        VEC_PUSH(arena, &library->rpaths, command_text(command));
        break;
    case LC_SUB_CLIENT:
        VEC_PUSH(arena, &library->clients, command_text(command));
        break;
    case LC_SUB_FRAMEWORK:
        library->umbrella = command_text(command);
        break;
    case LC_DYLD_INFO:
    case LC_DYLD_INFO_ONLY:
        reader->trie = &((const DyldInfoCommand *)command)->exports;
        break;
    case LC_DYLD_EXPORTS_TRIE:
        reader->trie = &((const LinkeditCommand *)command)->data;
        break;
    case LC_SYMTAB:
        reader->symbols = (const SymtabCommand *)command;
        break;
    default:
        add_platform(reader, macho_build_version(command, reader->target->arch));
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
    if (!symbol_table_fits(table, file))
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
    dylib->is_executable = header->file_type == MH_EXECUTE;
    dylib->is_dead_strippable = header->flags & MH_DEAD_STRIPPABLE_DYLIB;
    dylib->is_extension_safe = header->flags & MH_APP_EXTENSION_SAFE;
    CommandCursor cursor = macho_command_cursor(file);
    for (const LoadCommand *command; (command = macho_next_command(&cursor));)
        read_command(&reader, command);
    if (cursor.is_damaged)
        return damaged(&reader, macho_command_damage(&worker->arena, &cursor));
    if (dylib->is_executable)
        dylib->install_name = library->file.path;
    if (!dylib->install_name)
        return damaged(&reader, "it has no install name");
    return reader.trie ? read_trie(&reader) : !reader.symbols || read_symbol_table(&reader);
}
