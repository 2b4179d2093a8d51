// Tokens of linker scripts and version scripts. Private to this folder.
//
// What counts as one word depends on where it stands: `a-b` is a file's name in one place and a subtraction
// in another. So there is no token stream; the parser asks for the kind of word that it expects.
//
// Between calls the lexer rests on the first byte of a token. Failure sticks: the first error is reported,
// the rest of the text is dropped, and so every loop that stops at the end of the text stops.
#pragma once

#include "script/source.h"

typedef struct {
    Worker *worker;
    const ScriptSource *source;
    const char *next, *end;
    bool failed;
} Lexer;

typedef enum {
    WORD_SYMBOL = 1 << 0,    // in an expression: letters, digits and _ . $ / \ ~
    WORD_NAME = 1 << 1,      // of a symbol, section or region on its own: also - + @ %
    WORD_FILE = 1 << 2,      // also = : [ ] and the comma; it starts each statement outside an output section
    WORD_PATTERN = 1 << 3,   // also * ? ! ^
    WORD_VERSIONED = 1 << 4, // a pattern in a version script, in which `::` joins too
} WordClass;

// Empty and unquoted if there was none.
typedef struct {
    const char *text;
    uint32_t size;
    bool quoted;
} Word;

// Starts on a new text. An earlier failure still sticks.
void lexer_open(Lexer *lexer, const char *path, Bytes text);

void lexer_fail(Lexer *lexer, ScriptPosition position, const char *format, ...) PRINTF_LIKE(3, 4) COLD;
// "expected WHAT, found ...", at the next token.
void lexer_fail_expecting(Lexer *lexer, const char *what) COLD;

// Steps over `size` bytes, and the space and comments after them.
void lexer_advance(Lexer *lexer, size_t size);

Word lexer_peek_word(Lexer *lexer, WordClass word_class);
void lexer_skip_word(Lexer *lexer, Word word);
Word lexer_expect_word(Lexer *lexer, WordClass word_class, const char *what);
// The first byte of the token after `word`, which was peeked; 0 at the end of the text.
char lexer_peek_after(const Lexer *lexer, Word word);

void lexer_expect(Lexer *lexer, char punctuation);
// For loops: takes `closer` and returns false, or returns true if there is something else to parse.
bool lexer_before(Lexer *lexer, char closer);

static inline bool lexer_at_end(const Lexer *lexer)
{
    return lexer->next == lexer->end;
}

// 0 past the end of the text.
static inline char lexer_peek(const Lexer *lexer, size_t ahead)
{
    return ahead < (size_t)(lexer->end - lexer->next) ? lexer->next[ahead] : '\0';
}

static inline bool lexer_accept(Lexer *lexer, char punctuation)
{
    if (lexer_peek(lexer, 0) != punctuation)
        return false;
    lexer_advance(lexer, 1);
    return true;
}

static inline ScriptPosition lexer_position(const Lexer *lexer)
{
    return (ScriptPosition){lexer->source, (uint32_t)(lexer->next - (const char *)lexer->source->text.data)};
}

static inline bool word_exists(Word word)
{
    return word.size || word.quoted;
}

// Quotes make a keyword an ordinary name.
ALWAYS_INLINE bool word_is(Word word, const char *keyword)
{
    return word.size == strlen(keyword) && !word.quoted && memcmp(word.text, keyword, strlen(keyword)) == 0;
}

static inline const char *word_text(const Lexer *lexer, Word word)
{
    return arena_text(&lexer->worker->arena, word.text, word.size);
}

ALWAYS_INLINE bool lexer_accept_keyword(Lexer *lexer, const char *keyword)
{
    if (lexer_peek(lexer, 0) != keyword[0] || !word_is(lexer_peek_word(lexer, WORD_SYMBOL), keyword))
        return false;
    lexer_advance(lexer, strlen(keyword));
    return true;
}

// Tables of keywords end with an empty row.
typedef struct {
    char text[28];
    uint32_t value;
} Keyword;

// Null if the word is not in the table.
const Keyword *keyword_find(const Keyword *table, Word word);
