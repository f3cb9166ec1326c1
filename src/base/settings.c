#include "base/settings.h"

#include <string.h>

#include "base/text.h"

static const char *owners_default(const trop_option *option, const char *const *defaults)
{
    for (; defaults && *defaults; defaults += 2)
        if (strcmp(defaults[0], option->name) == 0)
            return defaults[1];
    return option->fallback;
}

trop_status trop_settings_init(trop_settings *settings, trop_arena *arena, const char *owner,
                               const trop_option_group *const *groups, const char *const *defaults)
{
    int count = 0;
    for (int g = 0; groups[g]; g++)
        count += groups[g]->count;
    *settings = (trop_settings){arena, owner, TROP_NEW(arena, trop_setting, count), 0};
    if (!settings->list)
        return TROP_FAILED;
    for (int g = 0; groups[g]; g++) {
        for (int i = 0; i < groups[g]->count; i++) {
            const trop_option *option = &groups[g]->rows[i];
            const char *fallback = owners_default(option, defaults);
            settings->list[settings->count++] = (trop_setting){option, fallback, fallback};
        }
    }
    return TROP_OK;
}

const trop_setting *trop_settings_find(const trop_settings *settings, const char *name)
{
    for (int i = 0; i < settings->count; i++)
        if (trop_same_name(settings->list[i].option->name, name))
            return &settings->list[i];
    return NULL;
}

static trop_status refuse_name(const trop_settings *settings, const char *name)
{
    trop_suggestion suggestion = {.given = name};
    for (int i = 0; i < settings->count; i++)
        trop_suggestion_offer(&suggestion, settings->list[i].option->name);
    if (!suggestion.nearest)
        return trop_fail(TROP_BAD_INPUT, "%s has no option \"%s\", nor any other; leave it out",
                         settings->owner, name);
    if (trop_suggestion_is_close(&suggestion))
        return trop_fail(TROP_BAD_INPUT, "%s has no option \"%s\"; did you mean \"%s\"?",
                         settings->owner, name, suggestion.nearest);
    return trop_fail(TROP_BAD_INPUT, "%s has no option \"%s\"; the nearest name is \"%s\"",
                     settings->owner, name, suggestion.nearest);
}

trop_status trop_settings_set(trop_settings *settings, const char *name, const char *text)
{
    const trop_setting *found = trop_settings_find(settings, name);
    if (!found)
        return refuse_name(settings, name);
    if (trop_option_parse(found->option, text, NULL) != TROP_OK)
        return trop_fail(TROP_BAD_INPUT, "%s; leave it out to get %s", trop_last_error(),
                         found->text);
    const char *copy = trop_arena_print(settings->arena, "%s", text);
    if (!copy)
        return TROP_FAILED;
    settings->list[found - settings->list].text = copy;
    return TROP_OK;
}

void trop_settings_read(const trop_settings *settings, const trop_option_group *group, void *fields)
{
    for (int i = 0; i < group->count; i++) {
        const trop_option *option = &group->rows[i];
        const trop_setting *found = trop_settings_find(settings, option->name);
        trop_option_parse(option, found ? found->text : option->fallback, fields);
    }
}
