// The default linker script. It is parsed in every link, so it names only what compilers still emit.
#include "elf/layout/plan.h"

#define NEXT_PAGE "ALIGN(CONSTANT(MAXPAGESIZE))"
// A fresh page in memory that costs no padding in the file.
#define SAME_PLACE_ON_NEXT_PAGE NEXT_PAGE " + (. & (CONSTANT(MAXPAGESIZE) - 1))"
// The start-up files' lists of constructors hold end markers, which must not be called.
#define NOT_STARTUP_FILES "EXCLUDE_FILE(*crtbegin.o *crtbegin?.o *crtend.o *crtend?.o)"

typedef struct {
    Arena *arena;
    TextBuffer *out;
    const Options *options;
    const Target *target;
    bool is_pic, separates_code;
} ScriptWriter;

static void put(const ScriptWriter *writer, const char *text)
{
    if (text)
        text_append(writer->arena, writer->out, text, strlen(text));
}

static void write_loader_tables(const ScriptWriter *writer)
{
    put(writer, "  .interp : { *(.interp) }\n"
                "  .note.gnu.property : { *(.note.gnu.property) }\n"
                "  .note.gnu.build-id : { *(.note.gnu.build-id) }\n"
                "  .hash : { *(.hash) }\n"
                "  .gnu.hash : { *(.gnu.hash) }\n"
                "  .dynsym : { *(.dynsym) }\n"
                "  .dynstr : { *(.dynstr) }\n"
                "  .gnu.version : { *(.gnu.version) }\n"
                "  .gnu.version_d : { *(.gnu.version_d) }\n"
                "  .gnu.version_r : { *(.gnu.version_r) }\n");
    const char *rel = writer->target->has_addends ? "rela" : "rel";
    text_format(writer->arena, writer->out, "  .%s.dyn : { *(.%s.dyn) }\n  .%s.plt : {\n    *(.%s.plt)\n",
                rel, rel, rel, rel);
    // A static PIE applies its IRELATIVE records through .dynamic, and must not find them here too.
    if (writer->is_pic)
        text_format(writer->arena, writer->out, "    *(.%s.iplt)\n", rel);
    else
        text_format(writer->arena, writer->out,
                    "    PROVIDE_HIDDEN(__%s_iplt_start = .);\n"
                    "    *(.%s.iplt)\n"
                    "    PROVIDE_HIDDEN(__%s_iplt_end = .);\n",
                    rel, rel, rel);
    put(writer, "  }\n  .relr.dyn : { *(.relr.dyn) }\n");
    if (writer->options->read_only_dynamic)
        put(writer, "  .dynamic : { *(.dynamic) }\n");
}

static void write_text(const ScriptWriter *writer)
{
    static const char prefixes[][9] = {"unlikely", "exit", "startup", "hot", "unknown", "split"};
    bool is_split = writer->options->keep_text_prefixes;
    for (size_t i = 0; is_split && i < COUNT_OF(prefixes); i++)
        text_format(writer->arena, writer->out, "  .text.%s : { *(.text.%s .text.%s.*) }\n", prefixes[i],
                    prefixes[i], prefixes[i]);
    put(writer, "  .text : {\n");
    if (!is_split && !writer->options->keeps_text_order)
        put(writer, "    *(.text.unlikely .text.unlikely.*)\n"
                    "    *(.text.exit .text.exit.*)\n"
                    "    *(.text.startup .text.startup.*)\n"
                    "    *(.text.hot .text.hot.*)\n");
    if (!writer->options->keeps_text_order)
        put(writer, "    *(SORT(.text.sorted.*))\n");
    put(writer, "    *(.text .text.* .gnu.linkonce.t.*)\n"
                "  }\n");
}

static void write_code(const ScriptWriter *writer)
{
    if (writer->target->machine == EM_X86_64 && !writer->options->large_constants_last)
        put(writer, "  .lrodata : { *(.lrodata .lrodata.*) }\n");
    if (writer->separates_code)
        put(writer, "  . = " NEXT_PAGE ";\n");
    put(writer, "  .init : { KEEP(*(SORT_NONE(.init))) }\n"
                "  .plt : { *(.plt) }\n"
                "  .plt.got : { *(.plt.got) }\n");
    write_text(writer);
    put(writer, "  .fini : { KEEP(*(SORT_NONE(.fini))) }\n"
                "  PROVIDE(__etext = .); PROVIDE(_etext = .); PROVIDE(etext = .);\n");
}

static void write_constants(const ScriptWriter *writer)
{
    if (writer->separates_code && writer->options->rosegment_gap)
        text_format(writer->arena, writer->out, "  . += %#llx;\n",
                    (unsigned long long)writer->options->rosegment_gap);
    if (writer->separates_code)
        put(writer, "  . = SEGMENT_START(\"rodata-segment\", " NEXT_PAGE ");\n");
    else if (writer->options->rodata_segment.given)
        put(writer, "  . = SEGMENT_START(\"rodata-segment\", .);\n");
    put(writer, "  .rodata : { *(.rodata .rodata.* .gnu.linkonce.r.*) }\n"
                "  .srodata : { *(.srodata .srodata.*) }\n"
                "  .eh_frame_hdr : { *(.eh_frame_hdr) }\n"
                "  .eh_frame : ONLY_IF_RO { KEEP(*(.eh_frame)) }\n"
                "  .gcc_except_table : ONLY_IF_RO { *(.gcc_except_table .gcc_except_table.*) }\n");
    put(writer, writer->target->script.after_constants);
}

static void write_initializers(const ScriptWriter *writer)
{
    // The first rule to match a section takes it. Old start-up files run the list between their markers.
    if (!writer->options->ctors_in_init_array)
        for (const char *letter = "cd"; *letter; letter++)
            text_format(writer->arena, writer->out,
                        "  .%ctors : {\n"
                        "    KEEP(*(EXCLUDE_FILE(*crtend.o *crtend?.o) .%ctors))\n"
                        "    KEEP(*(SORT(.%ctors.*)))\n"
                        "    KEEP(*(.%ctors))\n"
                        "  }\n",
                        *letter, *letter, *letter, *letter);
    put(writer, "  .preinit_array : {\n"
                "    PROVIDE_HIDDEN(__preinit_array_start = .);\n"
                "    KEEP(*(.preinit_array))\n"
                "    PROVIDE_HIDDEN(__preinit_array_end = .);\n"
                "  }\n"
                "  .init_array : {\n"
                "    PROVIDE_HIDDEN(__init_array_start = .);\n"
                "    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) SORT_BY_INIT_PRIORITY(.ctors.*)))\n"
                "    KEEP(*(.init_array " NOT_STARTUP_FILES " .ctors))\n"
                "    PROVIDE_HIDDEN(__init_array_end = .);\n"
                "  }\n"
                "  .fini_array : {\n"
                "    PROVIDE_HIDDEN(__fini_array_start = .);\n"
                "    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*) SORT_BY_INIT_PRIORITY(.dtors.*)))\n"
                "    KEEP(*(.fini_array " NOT_STARTUP_FILES " .dtors))\n"
                "    PROVIDE_HIDDEN(__fini_array_end = .);\n"
                "  }\n"
                "  .ctors : { KEEP(*(SORT_NONE(.ctors))) }\n"
                "  .dtors : { KEEP(*(SORT_NONE(.dtors))) }\n"
                // glibc's build edits this script, and adds its own sections after the line for .jcr.
                "  .jcr : { KEEP(*(.jcr)) }\n");
}

static void write_relocated_constants(const ScriptWriter *writer)
{
    put(writer, "  .eh_frame : ONLY_IF_RW { KEEP(*(.eh_frame)) }\n"
                "  .gcc_except_table : ONLY_IF_RW { *(.gcc_except_table .gcc_except_table.*) }\n"
                "  .tdata : { PROVIDE_HIDDEN(__tdata_start = .); *(.tdata .tdata.* .gnu.linkonce.td.*) }\n"
                "  .tbss : { *(.tbss .tbss.* .gnu.linkonce.tb.*) *(.tcommon) }\n");
    write_initializers(writer);
    put(writer, "  .data.rel.ro : {\n"
                "    *(.data.rel.ro.local*)\n"
                "    *(.data.rel.ro .data.rel.ro.* .gnu.linkonce.d.rel.ro.*)\n"
                "  }\n");
    if (!writer->options->read_only_dynamic)
        put(writer, "  .dynamic : { *(.dynamic) }\n");
    put(writer, writer->target->script.before_got);
    const char *got = writer->target->script.in_got ? writer->target->script.in_got : "*(.got)";
    bool protects = writer->options->magic != MAGIC_OMAGIC;
    if (protects && writer->options->bind_now && writer->options->relro) {
        text_format(writer->arena, writer->out,
                    "  .got : { *(.got.plt) %s }\n  . = DATA_SEGMENT_RELRO_END(0, .);\n", got);
        return;
    }
    text_format(writer->arena, writer->out, "  .got : { %s }\n", got);
    // The loader fills the first words of .got.plt before it protects them.
    unsigned reserved = writer->target->got.plt_header_words * got_entry_size(writer->target);
    if (protects)
        text_format(writer->arena, writer->out,
                    "  . = DATA_SEGMENT_RELRO_END(SIZEOF(.got.plt) >= %u ? %u : 0, .);\n", reserved,
                    reserved);
    put(writer, "  .got.plt : { *(.got.plt) }\n");
}

static void write_data(const ScriptWriter *writer)
{
    bool own_pages = writer->options->magic != MAGIC_OMAGIC;
    const char *align_to_word = writer->target->form.is_64 ? "  . = ALIGN(8);\n" : "  . = ALIGN(4);\n";
    if (own_pages && writer->options->separate_segments)
        put(writer, "  . = " NEXT_PAGE ";\n");
    if (own_pages)
        put(writer, "  . = DATA_SEGMENT_ALIGN(CONSTANT(MAXPAGESIZE), CONSTANT(COMMONPAGESIZE));\n");
    write_relocated_constants(writer);
    put(writer, writer->target->script.before_data);
    // Orphans go before an assignment to the location counter, so `_edata` must come after .data1.
    put(writer, "  .data : { *(.data .data.* .gnu.linkonce.d.*) }\n"
                "  .data1 : { *(.data1) }\n");
    put(writer, writer->target->script.after_data);
    put(writer, "  PROVIDE(_edata = .); PROVIDE(edata = .); PROVIDE(__bss_start = .);\n");
    put(writer, writer->target->script.before_bss);
    put(writer, "  .bss : {\n"
                "    *(.dynbss)\n"
                "    *(.bss .bss.* .gnu.linkonce.b.*)\n"
                "    *(COMMON)\n");
    put(writer, writer->target->form.is_64 ? "    . = ALIGN(. != 0 ? 8 : 1);\n  }\n"
                                           : "    . = ALIGN(. != 0 ? 4 : 1);\n  }\n");
    if (writer->target->machine == EM_X86_64)
        put(writer, "  .lbss : { *(.lbss .lbss.*) *(LARGE_COMMON) }\n"
                    "  . = SEGMENT_START(\"ldata-segment\", ALIGN(8));\n"
                    "  .lrodata " SAME_PLACE_ON_NEXT_PAGE " : { *(.lrodata .lrodata.*) }\n"
                    "  .ldata " SAME_PLACE_ON_NEXT_PAGE " : { *(.ldata .ldata.*) }\n");
    put(writer, align_to_word);
    put(writer, writer->target->script.after_bss);
    put(writer, "  PROVIDE(_end = .); PROVIDE(end = .);\n");
    if (own_pages)
        put(writer, "  . = DATA_SEGMENT_END(.);\n");
}

// These could all be orphans, but a rule is quicker than grouping by name, and big links have thousands.
static void write_unloaded(const ScriptWriter *writer)
{
    put(writer, "  .comment : { *(.comment) }\n"
                "  .gnu.build.attributes : { *(.gnu.build.attributes .gnu.build.attributes.*) }\n"
                "  .debug_aranges : { *(.debug_aranges) }\n"
                "  .debug_info : { *(.debug_info) }\n"
                "  .debug_abbrev : { *(.debug_abbrev) }\n"
                "  .debug_line : { *(.debug_line .debug_line.* .debug_line_end) }\n"
                "  .debug_str : { *(.debug_str) }\n"
                "  .debug_line_str : { *(.debug_line_str) }\n"
                "  /DISCARD/ : { *(.gnu_debuglink .gnu.lto_*) }\n");
}

// Other sections keep their names for the last link.
static void write_object_sections(const ScriptWriter *writer)
{
    static const char joined[][18] = {".text", ".rodata", ".data.rel.ro", ".data",
                                      ".bss",  ".tdata",  ".tbss",        ".gcc_except_table"};
    put(writer, "SECTIONS\n{\n");
    if (writer->options->merge_relocatable_sections)
        for (size_t i = 0; i < COUNT_OF(joined); i++)
            text_format(writer->arena, writer->out, "  %s 0 : { *(%s %s.*) }\n", joined[i], joined[i],
                        joined[i]);
    else
        put(writer, "  .text 0 : { *(.text) }\n"
                    "  .rodata 0 : { *(.rodata) }\n"
                    "  .data 0 : { *(.data) }\n"
                    "  .bss 0 : { *(.bss) }\n");
    put(writer, "}\n");
}

void write_default_sections(Arena *arena, const Options *options, const Target *target, TextBuffer *out)
{
    ScriptWriter writer = {arena, out, options, target};
    if (options->kind == OUTPUT_RELOCATABLE) {
        write_object_sections(&writer);
        return;
    }
    writer.is_pic = options->kind == OUTPUT_PIE || options->kind == OUTPUT_SHARED;
    writer.separates_code = separates_code(options, target) && options->magic == MAGIC_PAGED;
    unsigned long long base = writer.is_pic ? 0 : target->image_base;
    VEC_RESERVE(arena, out, 4 * KIB);
    text_format(arena, out,
                "SECTIONS\n{\n"
                "  . = SEGMENT_START(\"text-segment\", %#llx) + SIZEOF_HEADERS;\n"
                "  PROVIDE%s(__executable_start = . - SIZEOF_HEADERS);\n",
                base, options->kind == OUTPUT_SHARED ? "_HIDDEN" : "");
    write_loader_tables(&writer);
    write_code(&writer);
    write_constants(&writer);
    write_data(&writer);
    write_unloaded(&writer);
    put(&writer, "}\n");
}

void write_hunk_sections(Arena *arena, TextBuffer *out)
{
    static const char script[] =
        "SECTIONS\n{\n"
        "  .text 0 : { *(.text) *(.text.*) *(.rodata .rodata.*) }\n"
        "  .data ALIGN(8) : {\n"
        "    PROVIDE_HIDDEN(__init_array_start = .);\n"
        "    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))\n"
        "    PROVIDE_HIDDEN(__init_array_end = .); PROVIDE_HIDDEN(__fini_array_start = .);\n"
        "    KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*))) KEEP(*(.fini_array))\n"
        "    PROVIDE_HIDDEN(__fini_array_end = .);\n"
        "    *(.data .data.*)\n"
        "  }\n"
        "  .bss ALIGN(8) : { *(.bss .bss.*) *(COMMON) }\n"
        "  /DISCARD/ : { *(.eh_frame .note .note.*) }\n"
        "}\n";
    text_append(arena, out, script, sizeof script - 1);
}

void layout_write_default_script(Arena *arena, const Options *options, const Target *target, TextBuffer *out)
{
    text_format(arena, out, "OUTPUT_FORMAT(\"%s\")\nOUTPUT_ARCH(%s)\n", target->format_name,
                target->architecture);
    write_default_sections(arena, options, target, out);
}
