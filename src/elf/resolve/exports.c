#include "elf/resolve/exports.h"

#include "elf/input/inputs.h"
#include "elf/resolve/symbols.h"
#include "script/script.h"

#define FIRST_NAMED_VERSION 2

typedef bool (*ListParser)(Worker *worker, VersionScript *script, const char *path, Bytes text);

static bool read_lists(Link *link, const TextList *paths, const char *what, ListParser parse,
                       VersionScript *into)
{
    VEC_EACH (path, paths) {
        MappedFile file;
        if (!inputs_read_text(link, *path, what, &file) || !parse(link->worker, into, file.path, file.bytes))
            return false;
    }
    return true;
}

static void add_patterns(Link *link, VersionScript *list, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        dynamic_list_add(link->arena, list, patterns[i]);
}

static bool prepare_dynamic_list(Link *link)
{
    static const char *const new_and_delete[] = {"_Znw*", "_Zna*", "_Zdl*", "_Zda*"};
    static const char *const type_information[] = {"_ZTI*", "_ZTS*"};
    const Options *options = link->options;
    VersionScript *list = NEW(link->arena, VersionScript);
    if (!read_lists(link, &options->dynamic_lists, "dynamic list", dynamic_list_parse, list) ||
        !read_lists(link, &options->export_dynamic_symbol_lists, "symbol list", dynamic_list_parse, list))
        return false;
    add_patterns(link, list, options->export_dynamic_symbols.items, options->export_dynamic_symbols.count);
    add_patterns(link, list, new_and_delete, options->dynamic_list_cpp_new ? COUNT_OF(new_and_delete) : 0);
    add_patterns(link, list, type_information,
                 options->dynamic_list_cpp_typeinfo ? COUNT_OF(type_information) : 0);
    if (list->patterns.count)
        link->exports->dynamic_list = version_matcher_compile(link->arena, list);
    link->exports->list_limits_preemption = options->dynamic_lists.count || options->dynamic_list_data ||
                                            options->dynamic_list_cpp_new ||
                                            options->dynamic_list_cpp_typeinfo;
    return true;
}

static uint32_t named_node_count(const VersionScript *script)
{
    return script->nodes.count && script->nodes.items[0].name ? script->nodes.count : 0;
}

bool exports_prepare(Link *link)
{
    const Options *options = link->options;
    Exports *exports = link->exports = NEW(link->arena, Exports);
    exports->versions = &link->script->versions;
    exports->scratch = NEW_ARRAY(link->arena, VersionScratch, link->worker->runtime->worker_count);
    if (!read_lists(link, &options->version_scripts, "version script", version_script_parse,
                    exports->versions) ||
        !prepare_dynamic_list(link))
        return false;
    const char *own_name = output_base_name(link);
    exports->has_default_version =
        options->default_symver &&
        version_script_find_node(exports->versions, own_name, strlen(own_name)) == VERSION_NO_MATCH;
    if (defined_version_count(link) >= VERSION_HIDDEN / 2)
        return diag_error(link->worker, 0, "too many symbol versions: the limit is %u",
                          VERSION_HIDDEN / 2 - 1);
    exports->version_matcher = version_matcher_compile(link->arena, exports->versions);
    exports->is_uniform = version_matcher_is_uniform(exports->version_matcher, &exports->uniform_version);
    return true;
}

const char *output_base_name(const Link *link)
{
    return link->options->soname ? link->options->soname : path_base_name(link->options->output);
}

uint32_t defined_version_count(const Link *link)
{
    return link->exports->has_default_version + named_node_count(link->exports->versions);
}

const char *defined_version_name(const Link *link, uint32_t position)
{
    const Exports *exports = link->exports;
    if (exports->has_default_version && position == 0)
        return output_base_name(link);
    return exports->versions->nodes.items[position - exports->has_default_version].name;
}

static uint16_t version_of_node(const Link *link, uint32_t node)
{
    const Exports *exports = link->exports;
    if (node == VERSION_LOCAL)
        return VER_NDX_LOCAL;
    if (node == VERSION_NO_MATCH && link->options->default_symver && !exports->has_default_version)
        node = version_script_find_node(exports->versions, output_base_name(link),
                                        strlen(output_base_name(link)));
    if (node == VERSION_NO_MATCH || !named_node_count(exports->versions))
        return exports->has_default_version ? FIRST_NAMED_VERSION : VER_NDX_GLOBAL;
    return (uint16_t)(FIRST_NAMED_VERSION + exports->has_default_version + node);
}

// For a definition of NAME@VERSION or NAME@@VERSION.
static uint16_t explicit_version(const Link *link, Worker *worker, const Definition *definition,
                                 const char *at)
{
    const Exports *exports = link->exports;
    bool is_default = at[1] == '@';
    const char *version = at + 1 + is_default;
    uint16_t hidden = is_default ? 0 : VERSION_HIDDEN;
    if (!*version)
        return VER_NDX_GLOBAL | hidden;
    if (exports->has_default_version && same_text(version, output_base_name(link)))
        return FIRST_NAMED_VERSION | hidden;
    uint32_t node = version_script_find_node(exports->versions, version, strlen(version));
    if (node == VERSION_NO_MATCH) {
        if (link->options->kind == OUTPUT_SHARED)
            file_error(worker, definition->file, "symbol %s has undefined version %s",
                       display_name(link, &worker->arena, definition->name), version);
        return is_default ? VER_NDX_GLOBAL : VER_NDX_LOCAL;
    }
    // `local: *` is there for the unversioned names, and hiding a default version would leave it no use.
    uint32_t match = version_match_in_node(exports->version_matcher, node, !is_default, definition->name,
                                           (size_t)(at - definition->name), &worker->arena,
                                           &exports->scratch[worker->index]);
    return match == VERSION_LOCAL ? VER_NDX_LOCAL : version_of_node(link, node) | hidden;
}

static bool binds_locally(const Link *link, const Definition *definition)
{
    bool is_function = definition->type == STT_FUNC || definition->type == STT_GNU_IFUNC;
    bool is_weak = definition->binding == STB_WEAK;
    // The loader must be free to choose one copy of a unique symbol for the whole process.
    if (definition->binding == STB_GNU_UNIQUE && link->options->gnu_unique)
        return false;
    switch (link->options->symbolic) {
    case SYMBOLIC_ALL:
        return true;
    case SYMBOLIC_FUNCTIONS:
        return is_function;
    case SYMBOLIC_NON_WEAK:
        return !is_weak;
    case SYMBOLIC_NON_WEAK_FUNCTIONS:
        return is_function && !is_weak;
    case SYMBOLIC_NONE:
        break;
    }
    return link->exports->list_limits_preemption;
}

static bool is_listed(const Link *link, Worker *worker, const Definition *definition, size_t length)
{
    const Exports *exports = link->exports;
    if (link->options->dynamic_list_data &&
        (definition->type == STT_OBJECT || definition->type == STT_COMMON))
        return true;
    return exports->dynamic_list &&
           version_match(exports->dynamic_list, definition->name, length, &worker->arena,
                         &exports->scratch[worker->index]) != VERSION_NO_MATCH;
}

uint32_t export_flags(const Link *link, Worker *worker, const Definition *definition)
{
    const Exports *exports = link->exports;
    const Symbol *symbol = link_symbol(link, definition->id);
    const char *at = definition->file->has_versioned_names ? strchr(definition->name, '@') : NULL;
    size_t length = at ? (size_t)(at - definition->name) : symbol->length;
    uint16_t version;
    if (at)
        version = explicit_version(link, worker, definition, at);
    else if (exports->is_uniform)
        version = version_of_node(link, exports->uniform_version);
    else
        version = version_of_node(link, version_match(exports->version_matcher, definition->name, length,
                                                      &worker->arena, &exports->scratch[worker->index]));
    if (version == VER_NDX_LOCAL || (definition->file->excluded_from_export && !at))
        return IS_FORCED_LOCAL;
    if (!link->is_dynamic)
        return 0;
    if (exports->version_of)
        exports->version_of[definition->id] = version;

    uint32_t facts = RELAXED(symbol->facts);
    if (link->options->kind != OUTPUT_SHARED) {
        bool is_exported = link->options->export_dynamic || (facts & FACT_IN_LIBRARY) || at ||
                           is_listed(link, worker, definition, length);
        return is_exported ? IS_EXPORTED : 0;
    }
    bool is_preemptible = !(facts & FACT_PROTECTED) &&
                          (!binds_locally(link, definition) || is_listed(link, worker, definition, length));
    return IS_EXPORTED | (is_preemptible ? IS_PREEMPTIBLE : 0);
}

void exports_report_unmatched(Link *link)
{
    if (!link->options->no_undefined_version)
        return;
    VersionPatternList unmatched = version_matcher_unmatched(link->arena, link->exports->version_matcher);
    VEC_EACH (pattern, &unmatched) {
        // A hidden definition never reaches the matcher, but it is not undefined.
        SymbolId id = symbol_find(link, (*pattern)->text);
        const char *version = link->exports->versions->nodes.items[(*pattern)->node].name;
        if (!id || !(link->bindings[id].flags & IS_DEFINED))
            diag_error(link->worker, 0,
                       "version script assignment of '%s' to symbol '%s' failed: symbol not defined",
                       version ? version : "global", (*pattern)->text);
    }
}
