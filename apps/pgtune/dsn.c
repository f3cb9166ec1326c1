#include "dsn.h"

#include <libpq-fe.h>
#include <string.h>

/* libpq has no call that quotes a value here. Its manual asks for a backslash before ' and \. */
trop_status dsn_set(trop_arena *arena, dsn *d, const char *key, const char *value)
{
    char *escaped = TROP_NEW(arena, char, 2 * strlen(value) + 1), *end = escaped;
    TROP_TRY(arena->status);
    for (; *value; *end++ = *value++)
        if (*value == '\'' || *value == '\\')
            *end++ = '\\';
    const char *before = d->text ? d->text : "";
    d->text = trop_arena_print(arena, "%s%s%s='%s'", before, *before ? " " : "", key, escaped);
    return arena->status;
}

static trop_status take(trop_arena *arena, dsn *d, const PQconninfoOption *option, bool is_uri)
{
    const char *key = option->keyword, *value = option->val;
    if (strcmp(key, "password") == 0) {
        d->password = trop_arena_print(arena, "%s", value);
        return arena->status;
    }
    if (strcmp(option->dispchar, "*") == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the DSN has %s, which could reach pgbench only on its command line; put "
                         "it in a service file, and give service=NAME",
                         key);
    /* A password with a bare @ or / in it spills into these. */
    bool is_place = !strcmp(key, "host") || !strcmp(key, "port") || !strcmp(key, "dbname");
    if (is_uri && is_place && strchr(value, '@'))
        return trop_fail(TROP_BAD_INPUT, "the DSN has an @ out of place; in a URI's password, "
                                         "write %%40 for @ and %%2F for /");
    return dsn_set(arena, d, key, value);
}

trop_status dsn_parse(trop_arena *arena, const char *text, dsn *out)
{
    *out = (dsn){""};
    if (!strpbrk(text, "=:@"))
        return dsn_set(arena, out, "dbname", text);
    PQconninfoOption *parsed = PQconninfoParse(text, NULL);
    if (!parsed)
        return trop_fail(TROP_BAD_INPUT,
                         "libpq cannot read the DSN, which is not shown as it may hold a password; "
                         "write it as \"host=HOST port=PORT user=USER dbname=NAME\" or "
                         "postgresql://USER@HOST:PORT/NAME");
    trop_status status = TROP_OK;
    for (const PQconninfoOption *option = parsed; option->keyword && status == TROP_OK; option++)
        if (option->val)
            status = take(arena, out, option, strncmp(text, "postgres", 8) == 0);
    PQconninfoFree(parsed);
    return status;
}
