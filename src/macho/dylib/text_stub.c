// Reading .tbd stubs. Versions 3 and 4 are YAML, with a document for each library, and version 5 is JSON.
// Most facts come in groups, each of which names the targets (in version 3, the processors) that it is for.
#include "base/diag.h"
#include "macho/dylib/library.h"
#include "macho/dylib/yaml_tree.h"

typedef enum { PLAIN, WEAK, THREAD_LOCAL, OBJC_CLASS, OBJC_EXCEPTION, OBJC_VARIABLE, KIND_COUNT } SymbolKind;

typedef struct {
    Worker *worker;
    Arena *arena;
    const AppleTarget *target;
    Library *library;
    const YamlNode *root;
    unsigned version;
    const char *chosen; // the stub's spelling of the target that suits the link best, or null
    unsigned chosen_rank;
} StubReader;

bool is_text_stub(Bytes bytes)
{
    text_skip_byte_order_mark(&bytes);
    while (bytes.size && (bytes.data[0] == ' ' || (bytes.data[0] >= '\t' && bytes.data[0] <= '\r')))
        bytes = (Bytes){bytes.data + 1, bytes.size - 1};
    return bytes_start_with(bytes, "---") ||
           (bytes_start_with(bytes, "{") && memmem(bytes.data, bytes.size, "\"tapi_tbd_version\"", 18));
}

static bool damaged(const StubReader *reader, const char *cause)
{
    return diag_error(reader->worker, reader->library->order, "%s: damaged .tbd stub: %s",
                      reader->library->file.path, cause);
}

// Another variant of the processor will do: SDKs list many libraries for arm64e alone.
static void offer_target(StubReader *reader, const char *spelling, uint32_t platforms)
{
    const char *name = arena_text(reader->arena, spelling, strcspn(spelling, "-"));
    MachoArch arch = macho_arch_by_name(name), wanted = reader->target->arch;
    bool is_related = wanted == MACHO_X86_64 ? same_text(name, "x86_64h") : arch >= MACHO_ARM64;
    if (arch != wanted && !is_related)
        return;
    reader->library->platforms |= platforms;
    unsigned rank = 1U + (arch == wanted) + (platforms >> reader->target->platform & 1 ? 2 : 0);
    if (rank > reader->chosen_rank) {
        reader->chosen = spelling;
        reader->chosen_rank = rank;
    }
}

// Version 3 has one name for a device and its simulator.
static uint32_t platforms_of_version_3(const char *name)
{
    if (same_text(name, "zippered"))
        return 1U << APPLE_MACOS | 1U << APPLE_MAC_CATALYST;
    ApplePlatform platform = same_text(name, "iosmac") ? APPLE_MAC_CATALYST : apple_platform_by_name(name);
    bool has_simulator = platform >= APPLE_IOS && platform <= APPLE_WATCHOS;
    return 1U << platform | (has_simulator ? 1U << (platform + APPLE_IOS_SIMULATOR - APPLE_IOS) : 0);
}

static bool choose_target(StubReader *reader)
{
    const char *key = reader->version == 3 ? "archs" : reader->version == 4 ? "targets" : "target_info";
    const char *platform = yaml_text(reader->root, "platform");
    if (!yaml_first(yaml_member(reader->root, key)) || (reader->version == 3 && !platform))
        return damaged(reader, "a library lists no targets");
    YAML_EACH (item, yaml_member(reader->root, key)) {
        const char *spelling = reader->version == 5 ? yaml_text(item, "target") : item->text;
        if (!spelling || (reader->version > 3 && !strchr(spelling, '-')))
            return damaged(reader, "a target is not of the form ARCH-PLATFORM");
        offer_target(reader, spelling,
                     reader->version == 3 ? platforms_of_version_3(platform)
                                          : 1U << apple_platform_by_name(strchr(spelling, '-') + 1));
    }
    return true;
}

static bool lists(const YamlNode *list, const char *text)
{
    YAML_EACH (item, list)
        if (item->text && same_text(item->text, text))
            return true;
    return false;
}

static bool applies(const StubReader *reader, const YamlNode *group)
{
    const YamlNode *targets = yaml_member(group, reader->version == 3 ? "archs" : "targets");
    return !targets || lists(targets, reader->chosen);
}

// The texts, single or listed, under `key` in the groups that apply.
static TextList gather(const StubReader *reader, const char *groups, const char *key)
{
    TextList texts = {0};
    YAML_EACH (group, yaml_member(reader->root, groups)) {
        const YamlNode *value = applies(reader, group) ? yaml_member(group, key) : NULL;
        if (value && value->text)
            VEC_PUSH(reader->arena, &texts, value->text);
        YAML_EACH (item, value)
            if (item->text)
                VEC_PUSH(reader->arena, &texts, item->text);
    }
    return texts;
}

static const char *gather_one(const StubReader *reader, const char *groups, const char *key)
{
    TextList texts = gather(reader, groups, key);
    return texts.count ? texts.items[0] : NULL;
}

static void add_with_prefix(const StubReader *reader, const char *prefix, const YamlNode *name)
{
    size_t size = strlen(prefix) + name->size;
    char *whole = arena_alloc(reader->arena, size + 1, 1);
    memcpy(stpcpy(whole, prefix), name->text, name->size);
    library_add_export(reader->arena, reader->library, whole, size, false, false);
}

static void add_symbol(const StubReader *reader, SymbolKind kind, const YamlNode *name)
{
    if (kind == OBJC_CLASS) {
        add_with_prefix(reader, "_OBJC_CLASS_$_", name);
        add_with_prefix(reader, "_OBJC_METACLASS_$_", name);
    } else if (kind == OBJC_EXCEPTION || kind == OBJC_VARIABLE) {
        add_with_prefix(reader, kind == OBJC_EXCEPTION ? "_OBJC_EHTYPE_$_" : "_OBJC_IVAR_$_", name);
    } else {
        library_add_export(reader->arena, reader->library, name->text, name->size, kind == WEAK,
                           kind == THREAD_LOCAL);
    }
}

static void add_symbol_lists(const StubReader *reader, const YamlNode *holder)
{
    static const char keys[][KIND_COUNT][24] = {
        {"symbols", "weak-def-symbols", "thread-local-symbols", "objc-classes", "objc-eh-types",
         "objc-ivars"},
        {"symbols", "weak-symbols", "thread-local-symbols", "objc-classes", "objc-eh-types", "objc-ivars"},
        {"global", "weak", "thread_local", "objc_class", "objc_eh_type", "objc_ivar"},
    };
    for (SymbolKind kind = PLAIN; kind < KIND_COUNT; kind++)
        YAML_EACH (name, yaml_member(holder, keys[reader->version - 3][kind]))
            if (name->text)
                add_symbol(reader, kind, name);
}

static void add_symbols(const StubReader *reader, const char *groups)
{
    YAML_EACH (group, yaml_member(reader->root, groups)) {
        if (!applies(reader, group))
            continue;
        add_symbol_lists(reader, group);
        add_symbol_lists(reader, yaml_member(group, "text"));
        add_symbol_lists(reader, yaml_member(group, "data"));
    }
}

static bool set_identity(const StubReader *reader, const char *name, const char *current,
                         const char *compatible)
{
    Dylib *dylib = &reader->library->dylib;
    dylib->install_name = name;
    if (!name || !name[0])
        return damaged(reader, "a library has no install name");
    return (apple_version_parse(current ? current : "1", &dylib->current_version) &&
            apple_version_parse(compatible ? compatible : "1", &dylib->compatibility_version)) ||
           damaged(reader, arena_format(reader->arena, "a version of %s is not X[.Y[.Z]]", name));
}

static bool read_yaml_library(const StubReader *reader)
{
    Library *library = reader->library;
    const YamlNode *root = reader->root;
    if (reader->version == 3) {
        library->umbrella = yaml_text(root, "parent-umbrella");
        library->clients = gather(reader, "exports", "allowable-clients");
        library->reexported_names = gather(reader, "exports", "re-exports");
    } else {
        library->umbrella = gather_one(reader, "parent-umbrella", "umbrella");
        library->clients = gather(reader, "allowable-clients", "clients");
        library->reexported_names = gather(reader, "reexported-libraries", "libraries");
    }
    library->dylib.is_extension_safe = !lists(yaml_member(root, "flags"), "not_app_extension_safe");
    add_symbols(reader, "exports");
    add_symbols(reader, "reexports");
    return set_identity(reader, yaml_text(root, "install-name"), yaml_text(root, "current-version"),
                        yaml_text(root, "compatibility-version"));
}

static bool read_json_library(const StubReader *reader)
{
    Library *library = reader->library;
    library->umbrella = gather_one(reader, "parent_umbrellas", "umbrella");
    library->clients = gather(reader, "allowable_clients", "clients");
    library->reexported_names = gather(reader, "reexported_libraries", "names");
    library->rpaths = gather(reader, "rpaths", "paths");
    TextList flags = gather(reader, "flags", "attributes");
    library->dylib.is_extension_safe = true;
    VEC_EACH (flag, &flags)
        library->dylib.is_extension_safe &= !same_text(*flag, "not_app_extension_safe");
    add_symbols(reader, "exported_symbols");
    add_symbols(reader, "reexported_symbols");
    return set_identity(reader, gather_one(reader, "install_names", "name"),
                        gather_one(reader, "current_versions", "version"),
                        gather_one(reader, "compatibility_versions", "version"));
}

// 0 if it is none that veld reads.
static unsigned version_of(const YamlNode *document)
{
    if (!document)
        return 0;
    const char *tag = document->tag ? document->tag : "";
    const char *number = yaml_text(document, tag[0] ? "tbd-version" : "tapi_tbd_version");
    if (same_text(tag, "!tapi-tbd-v3"))
        return 3;
    if (same_text(tag, "!tapi-tbd"))
        return number && same_text(number, "4") ? 4 : 0;
    return number && same_text(number, "5") ? 5 : 0;
}

static bool read_library(StubReader reader, const YamlNode *root)
{
    reader.root = root;
    if (!reader.version)
        return diag_error(reader.worker, reader.library->order, "%s is not a .tbd stub of version 3, 4 or 5",
                          reader.library->file.path);
    if (!choose_target(&reader))
        return false;
    reader.library->dylib.is_skipped = !reader.chosen;
    return !reader.chosen || (reader.version == 5 ? read_json_library(&reader) : read_yaml_library(&reader));
}

bool read_text_stub(Worker *worker, const AppleTarget *target, Library *library)
{
    StubReader reader = {worker, &worker->arena, target, library};
    const char *problem;
    const YamlNode *documents = yaml_tree_parse(worker, library->file.bytes, &problem);
    if (!documents)
        return damaged(&reader, problem);
    const YamlNode *first = documents->first;
    reader.version = version_of(first);
    bool is_json = reader.version == 5;
    if (!read_library(reader, is_json ? yaml_member(first, "main_library") : first))
        return false;
    for (const YamlNode *root = is_json ? yaml_first(yaml_member(first, "libraries")) : first->next; root;
         root = root->next) {
        reader.library = NEW(reader.arena, Library);
        *reader.library = (Library){{library->dylib.path}, library->file, library->order};
        reader.version = is_json ? 5 : version_of(root);
        if (!read_library(reader, root))
            return false;
        if (!reader.library->dylib.is_skipped)
            VEC_PUSH(reader.arena, &library->inlined, reader.library);
    }
    return true;
}
