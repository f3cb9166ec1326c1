#include "run/export.h"

#include "tropism/export.h"

/* An environment's source is often one slip of the tab key away. */
static trop_status check_is_ours(const char *path)
{
    trop_bytes old = {"", 0};
    if (trop_path_exists(path))
        TROP_TRY(trop_map_file(path, &old));
    bool is_ours =
        memcmp(old.data, TROP_EXPORT_MARK, TROP_MIN(old.size, strlen(TROP_EXPORT_MARK))) == 0;
    trop_unmap_file(old);
    if (is_ours)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "the export would replace %s, which tropism did not write; move that, or "
                     "choose another file name",
                     path);
}

static bool can_be_included(const char *name)
{
    for (const char *c = name; *c; c++)
        if ((unsigned char)*c < ' ' || strchr("\"'\\?", *c))
            return false;
    return true;
}

static trop_status write_files(trop_export *e, const char *path)
{
    int length = (int)strlen(path);
    if (!trop_c_is_name(e->name))
        return trop_fail(TROP_BAD_INPUT,
                         "the name is \"%s\", but must start with a letter and have at most 63 "
                         "letters, digits and _",
                         e->name);
    if (length < 2 || strcmp(path + length - 2, ".c") != 0)
        return trop_fail(TROP_BAD_INPUT,
                         "the file is \"%s\", but must end in .c; its header goes beside it", path);
    const char *header = trop_arena_print(e->arena, "%.*sh", length - 1, path);
    TROP_TRY(e->arena->status);
    e->header_name = strrchr(header, '/') ? strrchr(header, '/') + 1 : header;
    if (!can_be_included(e->header_name))
        return trop_fail(TROP_BAD_INPUT,
                         "C cannot include a header named %s; leave out quotes, \\, ? and control "
                         "characters",
                         e->header_name);
    TROP_TRY(check_is_ours(path));
    TROP_TRY(check_is_ours(header));
    TROP_TRY(trop_write_atomically(path, trop_export_source, e));
    return trop_write_atomically(header, trop_export_header, e);
}

trop_status trop_policy_export_c(trop_policy *policy, const char *path, const char *name)
{
    trop_arena arena = {0};
    trop_export e = {policy, name ? name : "policy", .arena = &arena};
    trop_status status = write_files(&e, path);
    trop_arena_free(&arena);
    return status;
}
