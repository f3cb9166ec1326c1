#include "run/policy_file.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/text.h"
#include "rl/hierarchy.h"
#include "run/stored.h"

static const trop_format format = {"tropism policy", "1"};

trop_status trop_policy_save_with_score(trop_policy *policy, const char *path, double score)
{
    trop_numeral text = trop_double_text(score);
    trop_label label = {format, &policy->plan, &(trop_metadata){"score", text.text}, !isnan(score)};
    return trop_stored_save((trop_store *[]){&policy->store, NULL}, path, &label);
}

trop_status trop_policy_save(trop_policy *policy, const char *path)
{
    return trop_policy_save_with_score(policy, path, NAN);
}

trop_status trop_saved_score(const char *path, double *out)
{
    trop_safetensors_file file;
    *out = -INFINITY;
    errno = 0;
    trop_status status = trop_stored_open(&file, path, format);
    if (status != TROP_OK)
        return errno == 0 || errno == ENOENT ? TROP_OK : status;
    const char *text = trop_safetensors_metadata(&file.contents, "score");
    if (!text || !trop_parse_number(text, out))
        *out = -INFINITY;
    trop_safetensors_close(&file);
    return TROP_OK;
}

static trop_status rebuild(trop_arena *arena, const trop_safetensors *contents, trop_policy **out)
{
    const trop_option_group *const groups[] = {&trop_policy_group, &trop_hierarchy_group, NULL};
    trop_settings settings;
    trop_policy_plan plan;
    TROP_TRY(trop_stored_plan(contents, arena, &plan));
    TROP_TRY(trop_settings_init(&settings, arena, "a policy", groups, NULL));
    TROP_TRY(trop_stored_options(contents, &settings));
    plan.settings = &settings;
    TROP_TRY(trop_policy_create_blank(&plan, "cpu", out));
    return trop_store_load(&(*out)->store, contents);
}

trop_status trop_policy_load(const char *path, trop_policy **out)
{
    trop_arena arena = {0};
    trop_safetensors_file file = {0};
    struct stat info;
    *out = NULL;
    if (stat(path, &info) == 0 && S_ISDIR(info.st_mode))
        path = trop_arena_print(&arena, "%s/policy.safetensors", path);
    trop_status status = path ? trop_stored_open(&file, path, format) : TROP_FAILED;
    if (status == TROP_OK && (status = rebuild(&arena, &file.contents, out)) != TROP_OK) {
        trop_format_error("cannot load %s: %s", path, trop_last_error());
        trop_policy_destroy(*out);
        *out = NULL;
    }
    trop_safetensors_close(&file);
    trop_arena_free(&arena);
    return status;
}
