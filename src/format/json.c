#include "format/json.h"

#include "base/shortage.h"

trop_status trop_json_string(const char *text, json_t **out)
{
    errno = 0;
    *out = json_string(text);
    return !*out && errno == ENOMEM ? trop_out_of_memory() : TROP_OK;
}

trop_status trop_check_is_utf8(const char *text, bool *is_utf8)
{
    json_t *string;
    TROP_TRY(trop_json_string(text, &string));
    *is_utf8 = string != NULL;
    json_decref(string);
    return TROP_OK;
}

char *trop_json_text(trop_arena *arena, const json_t *root, size_t flags)
{
    size_t length = json_dumpb(root, NULL, 0, flags);
    char *text = TROP_NEW(arena, char, length + 1);
    if (text && length > 0 && json_dumpb(root, text, length, flags) == length)
        return text;
    return trop_fail(NULL, "out of memory");
}
