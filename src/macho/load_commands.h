// Walking the load commands of an object, a dylib or any other thin 64-bit file.
#pragma once

#include "macho/format.h"
#include "macho/platform.h"

typedef struct {
    Bytes rest;
    uint32_t passed, count;
    bool is_damaged;
} CommandCursor;

// `file` holds at least a MachHeader.
CommandCursor macho_command_cursor(Bytes file);
// Null at the end, or at damage. A command of a kind that veld reads is as long as its record, with any
// section headers, and any string that it has is whole.
const LoadCommand *macho_next_command(CommandCursor *cursor);
// For the message, once the cursor has met damage.
const char *macho_command_damage(Arena *arena, const CommandCursor *cursor);

// The string of a TextCommand or a DylibCommand.
static inline const char *command_text(const LoadCommand *command)
{
    return (const char *)command + ((const TextCommand *)command)->text_offset;
}

static inline bool symbol_table_fits(const SymtabCommand *table, Bytes file)
{
    return range_fits(table->symbols_offset, (uint64_t)table->symbol_count * sizeof(Nlist), file.size) &&
           range_fits(table->strings_offset, table->strings_size, file.size);
}

// What a file is built for. The platform may be one that veld does not know.
typedef struct {
    uint32_t platform, min_version, sdk_version;
} BuildVersion;

// Zeros unless it is LC_BUILD_VERSION or one of the LC_VERSION_MIN commands.
BuildVersion macho_build_version(const LoadCommand *command, MachoArch arch);
// The LC_VERSION_MIN command that can stand for the target's platform, or 0.
uint32_t macho_version_min_command(const AppleTarget *target);
