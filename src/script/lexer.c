#include "script/lexer.h"

#include "base/diag.h"
#include "base/file.h"

// Positions are 32 bits wide.
#define LARGEST_SCRIPT GIB
#define LONGEST_WORD_SHOWN 60
// A no-break space, which text from a web page often has, starts with this byte. It must not pass for a
// letter.
#define LATIN_1_LEAD 0xC2

enum {
    FROM_PATTERN = WORD_PATTERN,
    FROM_FILE = FROM_PATTERN | WORD_FILE,
    FROM_NAME = FROM_FILE | WORD_NAME,
    FROM_SYMBOL = FROM_NAME | WORD_SYMBOL,
    EVERY_WORD = FROM_SYMBOL | WORD_VERSIONED,
    SPACE = 1 << 5,
    MAY_START_COMMENT = 1 << 6,
};

// Bytes past ASCII are letters, so that names in UTF-8 need no quotes.
static const uint8_t byte_classes[256] = {
    ['a' ... 'z'] = EVERY_WORD,
    ['A' ... 'Z'] = EVERY_WORD,
    ['0' ... '9'] = EVERY_WORD,
    [0x80 ... LATIN_1_LEAD - 1] = EVERY_WORD,
    [LATIN_1_LEAD + 1 ... 0xFF] = EVERY_WORD,
    ['_'] = EVERY_WORD,
    ['.'] = EVERY_WORD,
    ['$'] = EVERY_WORD,
    ['\\'] = EVERY_WORD,
    ['~'] = EVERY_WORD,
    ['/'] = FROM_SYMBOL | MAY_START_COMMENT,
    ['-'] = FROM_NAME | WORD_VERSIONED,
    ['+'] = FROM_NAME,
    ['@'] = FROM_NAME,
    ['%'] = FROM_NAME,
    ['='] = FROM_FILE,
    [':'] = FROM_FILE,
    [','] = FROM_FILE,
    ['['] = FROM_FILE | WORD_VERSIONED,
    [']'] = FROM_FILE | WORD_VERSIONED,
    ['*'] = FROM_PATTERN | WORD_VERSIONED,
    ['?'] = FROM_PATTERN | WORD_VERSIONED,
    ['!'] = FROM_PATTERN | WORD_VERSIONED,
    ['^'] = FROM_PATTERN | WORD_VERSIONED,
    [' '] = SPACE,
    ['\t' ... '\r'] = SPACE,
    ['#'] = MAY_START_COMMENT,
};

static bool has_class(char byte, unsigned classes)
{
    return byte_classes[(uint8_t)byte] & classes;
}

static bool is_no_break_space(const char *next, const char *end)
{
    return end - next >= 2 && (uint8_t)next[0] == LATIN_1_LEAD && (uint8_t)next[1] == 0xA0;
}

static bool opens_comment(const char *next, const char *end)
{
    return end - next >= 2 && next[0] == '/' && next[1] == '*';
}

// Stops at a comment that is never closed.
static const char *skip_space(const char *next, const char *end)
{
    while (next < end && has_class(*next, SPACE | MAY_START_COMMENT)) {
        if (has_class(*next, SPACE)) {
            next++;
        } else if (*next == '#') {
            while (next < end && *next != '\n' && *next != '\r')
                next++;
        } else {
            const char *closer =
                opens_comment(next, end) ? memmem(next + 2, (size_t)(end - next - 2), "*/", 2) : NULL;
            if (!closer)
                break;
            next = closer + 2;
        }
    }
    return next;
}

void lexer_advance(Lexer *lexer, size_t size)
{
    if (lexer->failed)
        return;
    lexer->next = skip_space(lexer->next + size, lexer->end);
    if (UNLIKELY(opens_comment(lexer->next, lexer->end)))
        lexer_fail(lexer, lexer_position(lexer), "unclosed comment: no */ follows");
}

void lexer_open(Lexer *lexer, const char *path, Bytes text)
{
    const char *problem = !text_skip_byte_order_mark(&text) ? "the script is in UTF-16; save it as UTF-8"
                          : text.size > LARGEST_SCRIPT      ? "a script may be 1 GiB at most"
                                                            : NULL;
    if (problem && !lexer->failed) {
        diag_error(lexer->worker, 0, "%s: %s", path, problem);
        lexer->failed = true;
    }
    if (lexer->failed || !text.size)
        text = (Bytes){(const uint8_t *)"", 0};
    ScriptSource *source = NEW(&lexer->worker->arena, ScriptSource);
    *source = (ScriptSource){path, text};
    lexer->source = source;
    lexer->next = (const char *)text.data;
    lexer->end = lexer->next + text.size;
    lexer_advance(lexer, 0);
}

void lexer_fail(Lexer *lexer, ScriptPosition position, const char *format, ...)
{
    if (!lexer->failed) {
        va_list arguments;
        va_start(arguments, format);
        script_error(lexer->worker, position, "%s", arena_vformat(&lexer->worker->arena, format, arguments));
        va_end(arguments);
    }
    lexer->failed = true;
    lexer->next = lexer->end;
}

static const char *describe_token(Lexer *lexer)
{
    Arena *arena = &lexer->worker->arena;
    if (lexer_at_end(lexer))
        return "the end of the text";
    uint8_t first = (uint8_t)*lexer->next;
    if (first == '"')
        return "a quoted name";
    if (first < ' ' || first == 0x7F)
        return arena_format(arena, "the byte 0x%02x", first);
    if (is_no_break_space(lexer->next, lexer->end))
        return "a no-break space (U+00A0)";
    uint32_t size = first == LATIN_1_LEAD || has_class(*lexer->next, WORD_SYMBOL)
                        ? lexer_peek_word(lexer, WORD_NAME).size
                        : 1;
    return arena_format(arena, "'%.*s'", (int)min_u64(size, LONGEST_WORD_SHOWN), lexer->next);
}

void lexer_fail_expecting(Lexer *lexer, const char *what)
{
    if (lexer->failed)
        return;
    const char *found = describe_token(lexer);
    // At the end, point just past the last token and not at a blank line after it.
    ScriptPosition position = lexer_position(lexer);
    const char *text = (const char *)lexer->source->text.data;
    while (lexer_at_end(lexer) && position.offset && has_class(text[position.offset - 1], SPACE))
        position.offset--;
    lexer_fail(lexer, position, "expected %s, found %s", what, found);
}

static Word peek_quoted(Lexer *lexer)
{
    const char *start = lexer->next + 1, *next = start;
    while (next < lexer->end && *next != '"' && *next)
        next++;
    if (next < lexer->end && *next == '"')
        return (Word){start, (uint32_t)(next - start), true};
    lexer_fail(lexer, lexer_position(lexer), "this quotation mark is never closed");
    return (Word){.text = lexer->next};
}

Word lexer_peek_word(Lexer *lexer, WordClass word_class)
{
    if (lexer_peek(lexer, 0) == '"')
        return peek_quoted(lexer);
    const char *start = lexer->next, *next = start, *end = lexer->end;
    for (;; next += 2) {
        while (next < end && has_class(*next, word_class))
            next++;
        if (end - next < 2)
            break;
        bool is_letter = (uint8_t)next[0] == LATIN_1_LEAD && (uint8_t)next[1] > 0xA0;
        if (!is_letter && (word_class != WORD_VERSIONED || next[0] != ':' || next[1] != ':'))
            break;
    }
    // A comment may touch a name. It may not touch a pattern, which takes in the `*`: think of `lib/*.o`.
    if (next > start && opens_comment(next - 1, end))
        next--;
    return (Word){start, (uint32_t)(next - start), false};
}

static size_t written_size(Word word)
{
    return (size_t)word.size + (word.quoted ? 2 : 0);
}

void lexer_skip_word(Lexer *lexer, Word word)
{
    lexer_advance(lexer, written_size(word));
}

Word lexer_expect_word(Lexer *lexer, WordClass word_class, const char *what)
{
    Word word = lexer_peek_word(lexer, word_class);
    if (!word_exists(word))
        lexer_fail_expecting(lexer, what);
    lexer_skip_word(lexer, word);
    return word;
}

char lexer_peek_after(const Lexer *lexer, Word word)
{
    if (lexer->failed)
        return '\0';
    const char *next = skip_space(lexer->next + written_size(word), lexer->end);
    return next < lexer->end ? *next : '\0';
}

void lexer_expect(Lexer *lexer, char punctuation)
{
    if (!lexer_accept(lexer, punctuation))
        lexer_fail_expecting(lexer, (const char[]){'\'', punctuation, '\'', '\0'});
}

bool lexer_before(Lexer *lexer, char closer)
{
    if (!lexer_at_end(lexer) && *lexer->next != closer)
        return true;
    lexer_expect(lexer, closer);
    return false;
}

const Keyword *keyword_find(const Keyword *table, Word word)
{
    if (word.quoted || !word.size || word.size >= sizeof table->text)
        return NULL;
    for (; table->text[0]; table++)
        if (table->text[0] == word.text[0] && !table->text[word.size] &&
            memcmp(table->text, word.text, word.size) == 0)
            return table;
    return NULL;
}
