#include "macho/load_commands.h"

// The commands from before LC_BUILD_VERSION do not tell a simulator from a device, but only simulators ran on
// Intel processors.
static const struct {
    uint32_t command;
    ApplePlatform on_intel, on_arm;
} version_min_commands[] = {
    {LC_VERSION_MIN_MACOSX, APPLE_MACOS, APPLE_MACOS},
    {LC_VERSION_MIN_IPHONEOS, APPLE_IOS_SIMULATOR, APPLE_IOS},
    {LC_VERSION_MIN_TVOS, APPLE_TVOS_SIMULATOR, APPLE_TVOS},
    {LC_VERSION_MIN_WATCHOS, APPLE_WATCHOS_SIMULATOR, APPLE_WATCHOS},
};

static ApplePlatform platform_of_row(size_t row, MachoArch arch)
{
    return arch == MACHO_X86_64 ? version_min_commands[row].on_intel : version_min_commands[row].on_arm;
}

BuildVersion macho_build_version(const LoadCommand *command, MachoArch arch)
{
    const BuildVersionCommand *build = (const BuildVersionCommand *)command;
    const VersionMinCommand *old = (const VersionMinCommand *)command;
    if (command->command == LC_BUILD_VERSION)
        return (BuildVersion){build->platform, build->minimum, build->sdk};
    for (size_t i = 0; i < COUNT_OF(version_min_commands); i++)
        if (command->command == version_min_commands[i].command)
            return (BuildVersion){platform_of_row(i, arch), old->minimum, old->sdk};
    return (BuildVersion){0};
}

uint32_t macho_version_min_command(const AppleTarget *target)
{
    for (size_t i = 0; i < COUNT_OF(version_min_commands); i++)
        if (target->platform == platform_of_row(i, target->arch))
            return version_min_commands[i].command;
    return 0;
}

static bool has_whole_text(const LoadCommand *command, size_t record_size)
{
    if (command->size < record_size)
        return false;
    uint32_t offset = ((const TextCommand *)command)->text_offset;
    return offset < command->size && memchr(command_text(command), 0, command->size - offset);
}

static bool is_whole(const LoadCommand *command)
{
    uint32_t size = command->size;
    switch (command->command) {
    case LC_SEGMENT_64:
        return size >= sizeof(SegmentCommand) &&
               ((const SegmentCommand *)command)->section_count <=
                   (size - sizeof(SegmentCommand)) / sizeof(MachSectionHeader);
    case LC_SYMTAB:
        return size >= sizeof(SymtabCommand);
    case LC_BUILD_VERSION:
        return size >= sizeof(BuildVersionCommand);
    case LC_VERSION_MIN_MACOSX:
    case LC_VERSION_MIN_IPHONEOS:
    case LC_VERSION_MIN_TVOS:
    case LC_VERSION_MIN_WATCHOS:
        return size >= sizeof(VersionMinCommand);
    case LC_LINKER_OPTION:
        return size >= sizeof(LinkerOptionCommand);
    case LC_MAIN:
        return size >= sizeof(MainCommand);
    case LC_DATA_IN_CODE:
    case LC_DYLD_CHAINED_FIXUPS:
    case LC_DYLD_EXPORTS_TRIE:
        return size >= sizeof(LinkeditCommand);
    case LC_DYLD_INFO:
    case LC_DYLD_INFO_ONLY:
        return size >= sizeof(DyldInfoCommand);
    case LC_ID_DYLIB:
    case LC_LOAD_DYLIB:
    case LC_LOAD_UPWARD_DYLIB:
    case LC_LOAD_WEAK_DYLIB:
    case LC_REEXPORT_DYLIB:
        return has_whole_text(command, sizeof(DylibCommand));
    case LC_LOAD_DYLINKER:
    case LC_RPATH:
    case LC_SUB_CLIENT:
    case LC_SUB_FRAMEWORK:
        return has_whole_text(command, sizeof(TextCommand));
    default:
        return size >= sizeof(LoadCommand);
    }
}

CommandCursor macho_command_cursor(Bytes file)
{
    const MachHeader *header = (const MachHeader *)file.data;
    if (!range_fits(sizeof *header, header->commands_size, file.size))
        return (CommandCursor){.is_damaged = true};
    return (CommandCursor){{file.data + sizeof *header, header->commands_size},
                           .count = header->command_count};
}

const LoadCommand *macho_next_command(CommandCursor *cursor)
{
    const LoadCommand *command = (const LoadCommand *)cursor->rest.data;
    if (cursor->passed == cursor->count)
        return NULL;
    cursor->is_damaged =
        cursor->rest.size < sizeof *command || command->size > cursor->rest.size || !is_whole(command);
    if (cursor->is_damaged)
        return NULL;
    cursor->passed++;
    cursor->rest = (Bytes){cursor->rest.data + command->size, cursor->rest.size - command->size};
    return command;
}

const char *macho_command_damage(Arena *arena, const CommandCursor *cursor)
{
    return cursor->count ? arena_format(arena, "load command %u is cut short", cursor->passed)
                         : "its load commands lie past its end";
}
