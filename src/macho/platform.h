// What a link is for: a processor, an Apple platform and its versions.
#pragma once

#include "base/runtime.h"

typedef enum { MACHO_NO_ARCH, MACHO_X86_64, MACHO_ARM64, MACHO_ARM64E } MachoArch;

// The numbers are those of LC_BUILD_VERSION.
typedef enum {
    APPLE_NO_PLATFORM,
    APPLE_MACOS,
    APPLE_IOS,
    APPLE_TVOS,
    APPLE_WATCHOS,
    APPLE_BRIDGEOS,
    APPLE_MAC_CATALYST,
    APPLE_IOS_SIMULATOR,
    APPLE_TVOS_SIMULATOR,
    APPLE_WATCHOS_SIMULATOR,
    APPLE_DRIVERKIT,
    APPLE_VISIONOS,
    APPLE_VISIONOS_SIMULATOR,
    APPLE_PLATFORM_COUNT,
} ApplePlatform;

// As load commands hold a version.
#define APPLE_VERSION(major, minor) ((uint32_t)(major) << 16 | (uint32_t)(minor) << 8)

typedef struct {
    MachoArch arch;
    ApplePlatform platform;
    uint32_t min_version, sdk_version;
} AppleTarget;

const char *macho_arch_name(MachoArch arch);
// These two give MACHO_NO_ARCH for a processor that veld does not link for.
MachoArch macho_arch_by_name(const char *name);
MachoArch macho_arch_of_cpu(uint32_t cpu_type, uint32_t cpu_subtype);

static inline uint64_t macho_page_size(MachoArch arch)
{
    return arch == MACHO_ARM64 || arch == MACHO_ARM64E ? 16 * KIB : 4 * KIB;
}

const char *apple_platform_name(uint32_t platform);
// Takes the names of -platform_version and of .tbd files, and numbers.
ApplePlatform apple_platform_by_name(const char *name);

// Parses up to `most` numbers with dots between them. Those left out are 0.
bool apple_version_parse_parts(const char *text, uint64_t *parts, unsigned most);
// Parses X[.Y[.Z]].
bool apple_version_parse(const char *text, uint32_t *version);
const char *apple_version_text(Arena *arena, uint32_t version);

// Whether the target's system is at least as new as these releases, which came out together. The other
// platforms follow from iOS's number.
bool apple_target_is_at_least(const AppleTarget *target, uint32_t macos, uint32_t ios);

// Checks what an object's load commands say it was built for. Another platform is an error, and a newer
// system a warning. A `platform` of 0 passes.
bool apple_check_object(Worker *worker, const AppleTarget *target, const char *name, uint32_t platform,
                        uint32_t min_version, uint64_t order);
