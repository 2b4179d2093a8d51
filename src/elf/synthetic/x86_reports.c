#include "elf/synthetic/x86_reports.h"

static void report_missing(Link *link, const InputFile *file, Report report, const char *feature)
{
    if (report > REPORT_IGNORE)
        diag_add(link->worker, report == REPORT_ERROR ? SEVERITY_ERROR : SEVERITY_WARNING,
                 DIAG_ORDER(file->id, 0),
                 arena_format(link->arena, "%s: missing %s property", file_display_name(link->arena, file),
                              feature));
}

static Report stricter(Report a, Report b)
{
    return a > b ? a : b;
}

static void report_levels(Link *link, const InputFile *file, const char *relation, uint32_t levels)
{
    TextBuffer names = {0};
    for (unsigned bit = 0; bit < 32; bit++)
        if (levels >> bit & 1)
            text_format(link->arena, &names, "%sx86-64-%s", names.count ? ", " : "",
                        bit ? arena_format(link->arena, "v%u", bit + 1) : "baseline");
    if (levels)
        diag_note(link->worker, DIAG_ORDER(file->id, 0), "%s: x86 ISA %s: %s",
                  file_display_name(link->arena, file), relation, names.items);
}

bool wants_x86_reports(const Options *options)
{
    return options->force_ibt || options->isa_level_report || options->cet_report || options->lam_report ||
           options->lam_u48_report || options->lam_u57_report;
}

void report_x86_properties(Link *link, const InputFile *file, X86Properties found)
{
    const Options *options = link->options;
    if (!(found.features & GNU_PROPERTY_X86_FEATURE_1_IBT))
        report_missing(link, file,
                       stricter(options->cet_report, options->force_ibt ? REPORT_WARNING : REPORT_IGNORE),
                       "IBT");
    if (!(found.features & GNU_PROPERTY_X86_FEATURE_1_SHSTK))
        report_missing(link, file, options->cet_report, "SHSTK");
    if (!(found.features & X86_FEATURE_LAM_U48))
        report_missing(link, file, stricter(options->lam_report, options->lam_u48_report), "LAM_U48");
    if (!(found.features & X86_FEATURE_LAM_U57))
        report_missing(link, file, stricter(options->lam_report, options->lam_u57_report), "LAM_U57");
    if (options->isa_level_report & ISA_REPORT_NEEDED)
        report_levels(link, file, "needed", found.isa_needed);
    if (options->isa_level_report & ISA_REPORT_USED)
        report_levels(link, file, "used", found.isa_used);
}
