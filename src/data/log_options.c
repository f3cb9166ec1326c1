#include "data/log_options.h"

#include <string.h>

#include "base/text.h"

#define TROP_OPTIONS_STRUCT trop_log_options
static const trop_option_group group = TROP_OPTION_GROUP(TROP_LOG_OPTIONS);

trop_status trop_log_options_read(trop_log_options *options, trop_arena *arena,
                                  const char *const *args)
{
    trop_settings settings;
    TROP_TRY(trop_settings_init(&settings, arena, "--data-arg",
                                (const trop_option_group *[]){&group, NULL}, NULL));
    for (; args && *args; args++) {
        const char *equals = strchr(*args, '=');
        if (!equals)
            return trop_fail(TROP_BAD_INPUT,
                             "--data-arg is \"%s\", but must be KEY=VALUE, as in reward=profit",
                             *args);
        const char *key = trop_arena_print(arena, "%.*s", (int)(equals - *args), *args);
        TROP_TRY(arena->status);
        TROP_TRY(trop_settings_set(&settings, key, equals + 1));
    }
    trop_settings_read(&settings, &group, options);
    if (!*options->action_low != !*options->action_high)
        return trop_fail(TROP_BAD_INPUT, "give both action_low and action_high, or neither");
    return TROP_OK;
}

static trop_status read_bounds(const char *name, const char *text, trop_arena *arena, int size,
                               const float **out)
{
    float *bounds = TROP_NEW(arena, float, size);
    char *rest = trop_arena_print(arena, "%s", text);
    TROP_TRY(arena->status);
    int count = 0;
    for (const char *word; (word = strsep(&rest, ",")); count++) {
        double value;
        if (!trop_parse_number(word, &value))
            return trop_fail(TROP_BAD_INPUT, "%s is \"%s\", but must be numbers between commas",
                             name, text);
        for (int i = count; i < size && (count == 0 || i == count); i++)
            bounds[i] = (float)value;
    }
    if (count != 1 && count != size)
        return trop_fail(TROP_BAD_INPUT, "%s has %d numbers, but the action has %d", name, count,
                         size);
    *out = bounds;
    return TROP_OK;
}

trop_status trop_bound_action(const trop_log_options *options, trop_arena *arena,
                              trop_space *action)
{
    TROP_TRY(read_bounds("action_low", options->action_low, arena, action->size, &action->low));
    return read_bounds("action_high", options->action_high, arena, action->size, &action->high);
}
