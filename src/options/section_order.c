#include "options/section_order.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#define BLANKS " \t\r\n"

const char *order_keyword(OrderKind kind)
{
    static const char keywords[][7] = {"TEXT", "RODATA", "DATA", "BSS", "EHDR", "PHDR"};
    return keywords[kind];
}

static const char *read_item(const char *word, OrderItem *item)
{
    *item = (OrderItem){ORDER_SECTION, word};
    for (OrderKind kind = ORDER_CODE; kind <= ORDER_PROGRAM_HEADERS; kind++)
        if (same_text(word, order_keyword(kind)))
            item->kind = kind;
    if (word[0] == '!') {
        *item = (OrderItem){ORDER_SYMBOL, word + 1};
        return word[1] && !strchr(word, '"') ? NULL : "a symbol's name after !";
    }
    if (word[0] != '=' && word[0] != '%')
        return NULL;
    char *end;
    errno = 0;
    item->kind = word[0] == '=' ? ORDER_ADDRESS : ORDER_ALIGNMENT;
    item->value = strtoull(word + 1, &end, 0);
    if (!isdigit((unsigned char)word[1]) || *end || errno)
        return "a number after = or %";
    return item->kind == ORDER_ADDRESS || is_power_of_two(item->value) ? NULL : "a power of two after %";
}

static const char *check_item(const SectionOrder *before, const OrderItem *item)
{
    VEC_EACH (earlier, before) {
        if (item->kind == ORDER_FILE_HEADER && earlier->kind <= ORDER_SECTION)
            return "EHDR before all else that takes room";
        if (item->kind <= ORDER_SYMBOL && earlier->kind == item->kind && same_text(earlier->name, item->name))
            return "each name only once";
    }
    return NULL;
}

// The program headers have to be somewhere, and their usual place is next to the ELF header.
static void imply_program_headers(Arena *arena, SectionOrder *order)
{
    SectionOrder whole = {0};
    VEC_EACH (item, order) {
        if (item->kind == ORDER_PROGRAM_HEADERS)
            return;
        VEC_PUSH(arena, &whole, *item);
        if (item->kind == ORDER_FILE_HEADER)
            VEC_PUSH(arena, &whole, (OrderItem){ORDER_PROGRAM_HEADERS, order_keyword(ORDER_PROGRAM_HEADERS)});
    }
    *order = whole;
}

const char *parse_section_order(Arena *arena, const char *text, SectionOrder *order)
{
    *order = (SectionOrder){0};
    while (*(text += strspn(text, BLANKS))) {
        size_t length = strcspn(text, BLANKS);
        OrderItem item;
        const char *fault = read_item(arena_text(arena, text, length), &item);
        if (fault || (fault = check_item(order, &item)))
            return fault;
        VEC_PUSH(arena, order, item);
        text += length;
    }
    imply_program_headers(arena, order);
    return order->count ? NULL : "a list of sections";
}
