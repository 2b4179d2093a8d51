// What ld64 does for each target when no option says otherwise.
#include "base/diag.h"
#include "macho/options/options.h"

static bool is_simulator(ApplePlatform platform)
{
    return platform == APPLE_IOS_SIMULATOR || platform == APPLE_TVOS_SIMULATOR ||
           platform == APPLE_WATCHOS_SIMULATOR || platform == APPLE_VISIONOS_SIMULATOR;
}

static bool runs_on_a_mac(ApplePlatform platform)
{
    return platform <= APPLE_MACOS || platform == APPLE_MAC_CATALYST || platform == APPLE_DRIVERKIT ||
           is_simulator(platform);
}

static bool decide(const DarwinOptions *options, Choice choice, bool by_default)
{
    return options->kind != DARWIN_OBJECT && (choice == CHOICE_DEFAULT ? by_default : choice == CHOICE_YES);
}

static bool is_fixed_executable(const DarwinOptions *options, const AppleTarget *target)
{
    return options->kind == DARWIN_EXECUTABLE && options->no_pie && target->arch == MACHO_X86_64;
}

bool darwin_uses_chained_fixups(const DarwinOptions *options, const AppleTarget *target)
{
    if (target->arch == MACHO_ARM64E)
        return options->kind != DARWIN_OBJECT;
    bool is_late = target->arch == MACHO_X86_64 && options->kind == DARWIN_EXECUTABLE;
    bool has_support = is_late ? apple_target_is_at_least(target, APPLE_VERSION(13, 0), APPLE_VERSION(16, 0))
                               : apple_target_is_at_least(target, APPLE_VERSION(12, 0), APPLE_VERSION(15, 0));
    // Chains bind everything at launch, and a symbol that is looked up may appear only later.
    return decide(options, options->fixup_chains,
                  has_support && options->undefined != UNDEFINED_LOOKUP &&
                      !is_fixed_executable(options, target));
}

bool darwin_uses_signature(const DarwinOptions *options, const AppleTarget *target)
{
    return decide(options, options->adhoc_codesign,
                  target->arch != MACHO_X86_64 && runs_on_a_mac(target->platform));
}

bool darwin_uses_data_const(const DarwinOptions *options, const AppleTarget *target)
{
    return decide(options, options->data_const,
                  apple_target_is_at_least(target, APPLE_VERSION(10, 15), APPLE_VERSION(13, 0)) &&
                      !is_fixed_executable(options, target));
}

bool darwin_uses_init_offsets(const DarwinOptions *options, const AppleTarget *target)
{
    return decide(options, options->init_offsets,
                  darwin_uses_chained_fixups(options, target) &&
                      (options->fixup_chains == CHOICE_YES
                           ? apple_target_is_at_least(target, APPLE_VERSION(11, 0), APPLE_VERSION(14, 0))
                           : apple_target_is_at_least(target, APPLE_VERSION(12, 0), APPLE_VERSION(15, 0))));
}

bool darwin_uses_relative_method_lists(const DarwinOptions *options, const AppleTarget *target)
{
    bool is_x86_program = target->arch == MACHO_X86_64 && options->kind == DARWIN_EXECUTABLE;
    return decide(options, options->relative_method_lists,
                  !is_x86_program &&
                      apple_target_is_at_least(target, APPLE_VERSION(11, 0), APPLE_VERSION(14, 0)));
}

void darwin_leave_out(Worker *worker, const DarwinOptions *options, uint64_t order, const char *name,
                      const char *cause)
{
    if (options->arch_errors_fatal)
        diag_error(worker, order, "%s: %s", name, cause);
    else
        diag_warning(worker, order, "ignoring %s: %s", name, cause);
}
