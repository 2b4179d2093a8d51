// Linker scripts in GNU ld's language: the syntax tree and the parser.
//
// One Script gathers every parse of a link, in order: -T scripts, scripts that stand in for libraries,
// --defsym and the default script. A zeroed one is empty. The tree lives on the parsing worker's arena;
// names in it end in a NUL and have lost their quotes. What a script leaves out is null or zero.
#pragma once

#include "script/expression.h"
#include "script/version_script.h"

#define MAX_INCLUDE_DEPTH 10
// Files that each include the next several times would otherwise take exponential time.
#define MAX_INCLUDES 10000
#define MAX_AS_NEEDED_DEPTH 32

typedef struct {
    const char *text;
    ScriptPosition position;
} ScriptName;

typedef VEC(ScriptName) ScriptNameList;

// `a += b` is held as `a = a + b`.
typedef struct {
    const char *name; // null for the location counter
    const Expression *value;
    bool provide, hidden;
} Assignment;

// A bare hexadecimal number gives `bytes`, of any length. Otherwise the pattern is the low four bytes of
// `value`, most significant first. Both are null if there is no fill.
typedef struct {
    const Expression *value;
    Bytes bytes;
} FillPattern;

typedef enum {
    SORT_UNSPECIFIED, // --sort-section may apply
    SORT_NONE,
    SORT_BY_NAME,
    SORT_BY_ALIGNMENT,
    SORT_BY_INIT_PRIORITY,
} SortKey;

typedef enum {
    FILE_PATTERN_ANY,       // `*`
    FILE_PATTERN_NAME,      // `file`
    FILE_PATTERN_MEMBER,    // `archive:file`, or `archive:`, for which `file` matches everything
    FILE_PATTERN_NO_MEMBER, // `:file`
} FilePatternKind;

typedef struct {
    FilePatternKind kind;
    const char *text; // as written
    Glob archive, file;
} FilePattern;

typedef VEC(FilePattern) FilePatternList;

typedef struct {
    const char *text;
    Glob name;
    FilePatternList excluded; // EXCLUDE_FILE
    SortKey sort, then_sort;  // the outer and the inner key
    bool reverse;
} SectionPattern;

// An input section description: `file(sections)`.
typedef struct {
    FilePattern file;
    FilePatternList excluded; // EXCLUDE_FILE before the file pattern
    bool sort_files, reverse_files, keep;
    uint64_t required_flags, forbidden_flags; // INPUT_SECTION_FLAGS, as ELF's SHF_ bits
    VEC(SectionPattern) sections;             // a bare file name gets one `*`
} InputRule;

// BYTE, SHORT, LONG, QUAD and SQUAD.
typedef struct {
    const Expression *value;
    uint8_t size;
    bool is_signed;
} DataCommand;

// INSERT moves Script.statements from `first` up to itself: what its own parse has written since the
// start or since the INSERT before.
typedef struct {
    const char *section;
    uint32_t first;
    bool before;
} Insert;

typedef struct SectionDescription SectionDescription;
typedef struct Overlay Overlay;

typedef enum {
    // Anywhere.
    STATEMENT_ASSIGNMENT,
    STATEMENT_ASSERT,
    // In Script.statements.
    STATEMENT_OUTPUT_SECTION,
    STATEMENT_OVERLAY,
    STATEMENT_INSERT,
    // In an output section.
    STATEMENT_INPUT_RULE,
    STATEMENT_DATA,
    STATEMENT_STRING, // ASCIZ
    STATEMENT_FILL,
    STATEMENT_WITHOUT_EFFECT, // CONSTRUCTORS and CREATE_OBJECT_SYMBOLS are for other formats than ELF
    STATEMENT_LINKER_VERSION,
} StatementKind;

typedef struct {
    StatementKind kind;
    bool in_sections; // within SECTIONS { }
    ScriptPosition position;
    union {
        Assignment assignment;
        const Expression *assertion; // an EXPR_ASSERT
        const SectionDescription *section;
        const Overlay *overlay;
        Insert insert;
        const InputRule *rule;
        DataCommand data;
        Bytes string; // with its NUL
        FillPattern fill;
    };
} Statement;

typedef VEC(Statement) StatementList;

typedef enum { CONSTRAINT_NONE, CONSTRAINT_ONLY_IF_RO, CONSTRAINT_ONLY_IF_RW, CONSTRAINT_SPECIAL } Constraint;

// What follows the closing brace of an output section or an overlay.
typedef struct {
    ScriptName region, load_region; // `>region` and `AT>region`
    ScriptNameList segments;        // `:phdr`
    FillPattern fill;
} SectionPlacement;

struct SectionDescription {
    const char *name;
    ScriptPosition position;
    bool discard;           // the name is /DISCARD/
    bool no_load;           // (NOLOAD)
    bool not_allocated;     // (DSECT), (COPY), (INFO) or (OVERLAY)
    bool read_only;         // (READONLY)
    bool align_with_input;  // ALIGN_WITH_INPUT
    const Expression *type; // (TYPE = ...); names such as SHT_NOTE have become numbers
    const Expression *address, *load_address, *alignment, *subalignment;
    Constraint constraint;
    StatementList statements;
    SectionPlacement placement;
};

typedef VEC(const SectionDescription *) SectionDescriptionList;

// Its sections have only a name, statements, segments and a fill.
struct Overlay {
    const Expression *address, *load_address, *subalignment;
    bool no_cross_references;
    SectionDescriptionList sections;
    SectionPlacement placement;
};

enum {
    REGION_READ_ONLY = 1,   // r
    REGION_WRITABLE = 2,    // w
    REGION_EXECUTABLE = 4,  // x
    REGION_ALLOCATED = 8,   // a
    REGION_INITIALIZED = 16 // i or l
};

typedef struct {
    ScriptName name;
    uint8_t attributes, negated_attributes;
    const Expression *origin, *length;
} MemoryRegion;

// The region may be declared later, so the parser does not look for it.
typedef struct {
    ScriptName alias, region;
} RegionAlias;

// One line of PHDRS.
typedef struct {
    ScriptName name;
    const Expression *type; // names such as PT_LOAD have become numbers
    const Expression *load_address, *flags;
    bool has_file_header, has_program_headers;
} SegmentDescription;

// NOCROSSREFS, or NOCROSSREFS_TO, which forbids only references to the first section.
typedef struct {
    ScriptNameList sections;
    bool only_to_first;
} CrossReferenceBan;

typedef struct Script Script;

struct Script {
    StatementList statements;          // from the top level and from every SECTIONS, in order
    SectionDescriptionList overwrites; // OVERWRITE_SECTIONS
    VEC(MemoryRegion) regions;
    VEC(RegionAlias) region_aliases;
    VEC(SegmentDescription) segments;
    VEC(CrossReferenceBan) cross_reference_bans;
    VersionScript versions; // VERSION { }
    ScriptNameList externs;
    TextList named_files; // those that rules name without a wildcard

    ScriptName entry, output_arch, target; // the last of each
    ScriptName output;                     // the first
    // The first OUTPUT_FORMAT. With one name, all three are that name.
    ScriptName output_format, big_endian_format, little_endian_format;

    uint32_t include_count;
    bool has_sections, has_insert, has_phdrs; // whether any parse had the command, even an empty one
    bool force_common_allocation, force_group_allocation;
    bool sane_expressions; // LD_FEATURE("SANE_EXPR")
};

typedef struct {
    const char *name; // for a library, what follows the -l
    ScriptPosition position;
    uint32_t group; // which GROUP or LIB of this parse it is in, from 1; 0 for none
    bool is_library, as_needed;
    bool is_startup; // STARTUP: it goes before every other input
    bool is_lazy;    // LIB: an object that is treated as an archive's member
    bool is_binary;  // after TARGET(binary)
} ScriptInput;

// What one parse, with the files that it includes, asks of the loader.
typedef struct {
    VEC(ScriptInput) inputs;
    TextList search_directories;
} ScriptParse;

typedef struct {
    // Finds and reads the file of an INCLUDE; `so_far` has the SEARCH_DIRs that precede it. Returns 0 or an
    // errno value, which the parser reports.
    int (*open)(void *context, const char *name, const ScriptSource *including, const ScriptParse *so_far,
                ScriptSource *found);
    void *context;
} ScriptIncluder;

// Adds a script to `script` and fills in `parse`, or reports the first error. `path` and `text` are borrowed.
// With a null `includer`, INCLUDE is an error.
bool script_parse(Worker *worker, Script *script, const char *path, Bytes text,
                  const ScriptIncluder *includer, ScriptParse *parse);

// Adds the assignment of --defsym's SYMBOL=EXPRESSION, which is borrowed.
bool script_parse_defsym(Worker *worker, Script *script, const char *text);
