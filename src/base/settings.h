/* The values of several groups of options, kept as the text that they were given in. */
#ifndef TROP_BASE_SETTINGS_H
#define TROP_BASE_SETTINGS_H

#include "base/arena.h"
#include "base/option.h"

typedef struct {
    const trop_option *option;
    const char *fallback; /* The owner's default. */
    const char *text;
} trop_setting;

typedef struct {
    trop_arena *arena;
    const char *owner; /* Named in messages: "sac has no option ...". */
    trop_setting *list;
    int count;
} trop_settings;

/* groups ends with NULL. defaults, if not NULL, is "name", "value", ..., NULL: where the owner's
 * defaults differ from those in the groups. */
trop_status trop_settings_init(trop_settings *settings, trop_arena *arena, const char *owner,
                               const trop_option_group *const *groups, const char *const *defaults);

/* NULL if there is no such option. */
const trop_setting *trop_settings_find(const trop_settings *settings, const char *name);

/* Checks the name and the value, and copies the value. */
trop_status trop_settings_set(trop_settings *settings, const char *name, const char *text);

/* Fills the group's struct. Options that the owner lacks get their defaults. */
void trop_settings_read(const trop_settings *settings, const trop_option_group *group,
                        void *fields);

#endif
