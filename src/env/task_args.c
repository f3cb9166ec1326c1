#include "env/task_args.h"

#include <string.h>

#include "base/maths.h"
#include "base/settings.h"

/* The task's arguments, as options that fill an array of trop_task_value. */
static trop_status declare_args(const trop_task_arg *args, const char *id, trop_arena *arena,
                                trop_option_group *out)
{
    int count = 0;
    while (args && args[count].name)
        if (++count > TROP_MOST_TASK_ARGS)
            return trop_fail(TROP_BAD_INPUT, "%s has over %d args; end their list with {0}", id,
                             TROP_MOST_TASK_ARGS);
    trop_option *rows = TROP_NEW(arena, trop_option, count);
    if (!rows)
        return TROP_FAILED;
    for (int i = 0; i < count; i++) {
        rows[i] = (trop_option){.type = args[i].type == TROP_ARG_FLAG   ? TROP_OPTION_BOOL
                                        : args[i].type == TROP_ARG_TEXT ? TROP_OPTION_TEXT
                                                                        : TROP_OPTION_REAL,
                                .name = args[i].name,
                                .fallback = args[i].fallback ? args[i].fallback : "",
                                .least = args[i].least,
                                .most = args[i].most,
                                .offset = (size_t)i * sizeof(trop_task_value)};
        if (trop_option_parse(&rows[i], rows[i].fallback, NULL) != TROP_OK)
            return trop_fail(TROP_BAD_INPUT, "%s declares a default that it would refuse: %s", id,
                             trop_last_error());
    }
    *out = (trop_option_group){rows, count};
    return TROP_OK;
}

static trop_status set_arg(trop_settings *settings, const char *arg)
{
    const char *equals = strchr(arg, '=');
    if (!equals)
        return trop_fail(TROP_BAD_INPUT, "the argument \"%s\" of %s has no value; write KEY=VALUE",
                         arg, settings->owner);
    const char *name = trop_arena_print(settings->arena, "%.*s", (int)(equals - arg), arg);
    return name ? trop_settings_set(settings, name, equals + 1) : TROP_FAILED;
}

trop_status trop_task_args_read(const trop_task *task, const char *id, const char *const *args,
                                trop_arena *arena, trop_task_args *out)
{
    /* -1 is Gymnasium's way to ask for no limit. */
    trop_option limit = {
        .type = TROP_OPTION_INT, .name = "max_episode_steps", .least = -1, .most = INT32_MAX};
    limit.fallback = trop_arena_print(arena, "%d", TROP_MAX(task->max_episode_steps, 0));
    trop_option_group own, common = {&limit, 1};
    TROP_TRY(declare_args(task->args, id, arena, &own));
    trop_task_value *values = TROP_NEW(arena, trop_task_value, own.count);
    TROP_TRY(arena->status);

    trop_settings settings;
    const trop_option_group *groups[] = {&own, &common, NULL};
    TROP_TRY(trop_settings_init(&settings, arena, id, groups, NULL));
    for (; args && *args; args++)
        TROP_TRY(set_arg(&settings, *args));
    trop_settings_read(&settings, &own, values);
    trop_settings_read(&settings, &common, &out->step_limit);
    if (out->step_limit <= 0)
        out->step_limit = INT64_MAX;
    out->values = values;
    return TROP_OK;
}
