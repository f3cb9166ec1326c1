#include "run/zoo_literal.h"

#include <string.h>

#define SPACES " \t\r\n"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-"

typedef struct {
    trop_arena *arena;
    const char *at;
} parser;

static trop_status parse_value(parser *p, trop_yaml *parent, const char *key, int depth);

static bool take(parser *p, const char *token)
{
    p->at += strspn(p->at, SPACES);
    bool is_next = strncmp(p->at, token, strlen(token)) == 0;
    p->at += is_next ? strlen(token) : 0;
    return is_next;
}

static trop_status refuse(const parser *p, const char *expected)
{
    if (!*p->at)
        return trop_fail(TROP_BAD_INPUT, "the text ends where %s should be", expected);
    return trop_fail(TROP_BAD_INPUT,
                     "\"%.30s\" stands where %s should be; Python is read here and never run, so "
                     "write plain values",
                     p->at, expected);
}

/* A number, a name, or a string without its quotes. */
static trop_status parse_word(parser *p, const char *expected, const char **out)
{
    const char *quote = take(p, "'") ? "'" : take(p, "\"") ? "\"" : NULL;
    size_t length = quote ? strcspn(p->at, quote) : strspn(p->at, WORD);
    if (!quote && !length)
        return refuse(p, expected);
    *out = trop_arena_print(p->arena, "%.*s", (int)length, p->at);
    p->at += length;
    return quote && !take(p, quote) ? refuse(p, "a closing quote") : p->arena->status;
}

/* `link` is what stands between a key and its value, or NULL in a list. */
static trop_status parse_member(parser *p, trop_yaml *group, const char *link, int depth)
{
    const char *key = NULL;
    if (link) {
        TROP_TRY(parse_word(p, "a key", &key));
        if (trop_yaml_get(group, key))
            return trop_fail(TROP_BAD_INPUT, "%s is there twice; keep one", key);
        if (!take(p, link))
            return refuse(p, link);
    }
    return parse_value(p, group, key, depth);
}

static trop_status parse_value(parser *p, trop_yaml *parent, const char *key, int depth)
{
    static const struct {
        const char *open, *link, *close, *after_member;
    } groups[] = {{"dict(", "=", ")", "a comma or )"},
                  {"{", ":", "}", "a comma or }"},
                  {"[", NULL, "]", "a comma or ]"},
                  {"(", NULL, ")", "a comma or )"}};
    for (int i = 0; i < TROP_COUNT(groups); i++) {
        if (!take(p, groups[i].open))
            continue;
        if (depth == TROP_LITERAL_MOST_DEPTH)
            return trop_fail(TROP_BAD_INPUT, "brackets are nested deeper than %d levels", depth);
        trop_yaml *group = groups[i].link ? trop_yaml_add_mapping(p->arena, parent, key)
                                          : trop_yaml_add_sequence(p->arena, parent, key);
        TROP_TRY(p->arena->status);
        while (!take(p, groups[i].close)) {
            TROP_TRY(parse_member(p, group, groups[i].link, depth + 1));
            if (!take(p, ",") && *p->at != *groups[i].close)
                return refuse(p, groups[i].after_member);
        }
        return TROP_OK;
    }
    const char *word;
    TROP_TRY(parse_word(p, "a value", &word));
    trop_yaml_add_text(p->arena, parent, key, word);
    return p->arena->status;
}

trop_status trop_parse_literal(trop_arena *arena, const char *text, const trop_yaml **out)
{
    if (strlen(text) > TROP_LITERAL_MOST_BYTES)
        return trop_fail(TROP_BAD_INPUT, "the text is %zu characters long, but the limit is %d",
                         strlen(text), TROP_LITERAL_MOST_BYTES);
    parser p = {arena, text};
    trop_yaml holder = {.kind = TROP_YAML_SEQUENCE};
    TROP_TRY(parse_value(&p, &holder, NULL, 0));
    *out = holder.first;
    p.at += strspn(p.at, SPACES);
    return *p.at ? refuse(&p, "the end") : TROP_OK;
}
