#include "macho/platform.h"

#include "base/diag.h"
#include "macho/format.h"

#include <stdlib.h>
#include <strings.h>

static const char arch_names[][8] = {"unknown", "x86_64", "arm64", "arm64e"};

static const struct {
    char shown[20], name[20], other_name[20];
} platforms[APPLE_PLATFORM_COUNT] = {
    [APPLE_NO_PLATFORM] = {"an unknown platform"},
    [APPLE_MACOS] = {"macOS", "macos", "macosx"},
    [APPLE_IOS] = {"iOS", "ios", "iphoneos"},
    [APPLE_TVOS] = {"tvOS", "tvos"},
    [APPLE_WATCHOS] = {"watchOS", "watchos"},
    [APPLE_BRIDGEOS] = {"bridgeOS", "bridgeos"},
    [APPLE_MAC_CATALYST] = {"Mac Catalyst", "mac-catalyst", "maccatalyst"},
    [APPLE_IOS_SIMULATOR] = {"iOS Simulator", "ios-simulator"},
    [APPLE_TVOS_SIMULATOR] = {"tvOS Simulator", "tvos-simulator"},
    [APPLE_WATCHOS_SIMULATOR] = {"watchOS Simulator", "watchos-simulator"},
    [APPLE_DRIVERKIT] = {"DriverKit", "driverkit"},
    [APPLE_VISIONOS] = {"visionOS", "xros", "visionos"},
    [APPLE_VISIONOS_SIMULATOR] = {"visionOS Simulator", "xros-simulator", "visionos-simulator"},
};

const char *macho_arch_name(MachoArch arch)
{
    return arch_names[arch];
}

MachoArch macho_arch_by_name(const char *name)
{
    for (MachoArch arch = MACHO_X86_64; arch <= MACHO_ARM64E; arch++)
        if (same_text(name, arch_names[arch]))
            return arch;
    return MACHO_NO_ARCH;
}

MachoArch macho_arch_of_cpu(uint32_t cpu_type, uint32_t cpu_subtype)
{
    if (cpu_type == CPU_TYPE_X86_64)
        return MACHO_X86_64;
    if (cpu_type != CPU_TYPE_ARM64)
        return MACHO_NO_ARCH;
    return (cpu_subtype & ~CPU_SUBTYPE_MASK) == CPU_SUBTYPE_ARM64E ? MACHO_ARM64E : MACHO_ARM64;
}

const char *apple_platform_name(uint32_t platform)
{
    return platforms[platform < APPLE_PLATFORM_COUNT ? platform : APPLE_NO_PLATFORM].shown;
}

ApplePlatform apple_platform_by_name(const char *name)
{
    char *end;
    unsigned long number = strtoul(name, &end, 10);
    if (!*end)
        return number < APPLE_PLATFORM_COUNT ? (ApplePlatform)number : APPLE_NO_PLATFORM;
    for (ApplePlatform platform = APPLE_MACOS; platform < APPLE_PLATFORM_COUNT; platform++)
        if (!strcasecmp(name, platforms[platform].name) ||
            !strcasecmp(name, platforms[platform].other_name) || !strcasecmp(name, platforms[platform].shown))
            return platform;
    return APPLE_NO_PLATFORM;
}

bool apple_version_parse_parts(const char *text, uint64_t *parts, unsigned most)
{
    memset(parts, 0, most * sizeof *parts);
    for (unsigned i = 0; i < most && *text >= '0' && *text <= '9'; i++) {
        char *end;
        parts[i] = strtoull(text, &end, 10);
        if (*end != '.')
            return !*end;
        text = end + 1;
    }
    return false;
}

bool apple_version_parse(const char *text, uint32_t *version)
{
    uint64_t parts[3];
    if (!apple_version_parse_parts(text, parts, 3) || parts[0] > UINT16_MAX ||
        (parts[1] | parts[2]) > UINT8_MAX)
        return false;
    *version = APPLE_VERSION(parts[0], parts[1]) | (uint32_t)parts[2];
    return true;
}

const char *apple_version_text(Arena *arena, uint32_t version)
{
    const char *text = arena_format(arena, "%u.%u", version >> 16, version >> 8 & 0xff);
    return version & 0xff ? arena_format(arena, "%s.%u", text, version & 0xff) : text;
}

bool apple_target_is_at_least(const AppleTarget *target, uint32_t macos, uint32_t ios)
{
    uint64_t version = target->min_version;
    switch (target->platform) {
    case APPLE_NO_PLATFORM:
    case APPLE_MACOS:
        return version >= macos;
    case APPLE_WATCHOS:
    case APPLE_WATCHOS_SIMULATOR:
        return version + APPLE_VERSION(7, 0) >= ios;
    case APPLE_BRIDGEOS:
        return version + APPLE_VERSION(9, 0) >= ios;
    case APPLE_DRIVERKIT:
        return version >= ios + APPLE_VERSION(6, 0);
    case APPLE_VISIONOS:
    case APPLE_VISIONOS_SIMULATOR:
        return version + APPLE_VERSION(16, 0) >= ios;
    default:
        return version >= ios;
    }
}

bool apple_check_object(Worker *worker, const AppleTarget *target, const char *name, uint32_t platform,
                        uint32_t min_version, uint64_t order)
{
    if (!platform || !target->platform)
        return true;
    if (platform != target->platform)
        return diag_error(worker, order, "%s is built for %s, but the link is for %s", name,
                          apple_platform_name(platform), apple_platform_name(target->platform));
    if (min_version > target->min_version)
        diag_warning(worker, order, "%s is built for %s %s, but the link is for %s", name,
                     apple_platform_name(platform), apple_version_text(&worker->arena, min_version),
                     apple_version_text(&worker->arena, target->min_version));
    return true;
}
