/* Opens whatever a user names as data, and makes one dataset of it all. */
#include <ctype.h>
#include <sys/stat.h>

#include "base/text.h"
#include "data/dataset_csv.h"
#include "data/dataset_hosted.h"
#include "data/dataset_parts.h"
#include "env/env.h"
#include "format/table.h"

enum { MOST_ENTRIES_SHOWN = 4 };

typedef struct {
    const trop_dataset_source *source;
    trop_arena arena;
    trop_log_options options;
    trop_env *env;
    trop_dataset **parts;
    int count;
    bool has_flat_log;

    trop_spaces spaces; /* That the whole is to have, */
    const char *owner;  /* and whose they are; NULL if the action's are still to be guessed. */
} opening;

/* Such as D4RL/door/human-v2. */
static bool is_minari_id(const char *path)
{
    const char *dash = strrchr(path, '-');
    return dash && *path != '/' && !strchr(path, '.') && dash[1] == 'v' &&
           isdigit((unsigned char)dash[2]);
}

static trop_status read_folder(opening *o, const char *path, trop_dataset **out)
{
    const char *config = trop_arena_print(&o->arena, "%s/config.yaml", path);
    TROP_TRY(o->arena.status);
    if (trop_path_exists(config))
        return trop_fail(TROP_BAD_INPUT,
                         "%s is a run; tropism collect makes a dataset of its policy's steps, or "
                         "with --replay of its replay",
                         path);
    return trop_dataset_read_hosted(o->source, path, TROP_MINARI, &o->options, out);
}

static trop_status read_part(opening *o, const char *path, trop_dataset **out)
{
    path = strcmp(path, "-") == 0 ? "/dev/stdin" : path;
    struct stat info;
    bool exists = stat(path, &info) == 0;
    if (!exists && !is_minari_id(path))
        return trop_fail_on_file(TROP_BAD_INPUT, "read", path);
    if (!exists || S_ISDIR(info.st_mode))
        return read_folder(o, path, out);

    char start[9] = "";
    FILE *in = S_ISREG(info.st_mode) ? fopen(path, "rbe") : NULL;
    bool has_start = in && fread(start, sizeof start, 1, in) == 1;
    if (in)
        fclose(in);
    if (trop_has_ending(path, ".safetensors") ||
        (has_start && memcmp(start + 5, "\0\0\0{", 4) == 0))
        return trop_dataset_load(path, out);
    o->has_flat_log = true;
    if (memcmp(start, "\211HDF", 4) == 0 || trop_has_ending(path, ".h5") ||
        trop_has_ending(path, ".hdf5"))
        return trop_dataset_read_hosted(o->source, path, TROP_HDF5, &o->options, out);
    if (trop_has_ending(path, ".npz"))
        return trop_dataset_read_hosted(o->source, path, TROP_NPZ, &o->options, out);
    return trop_dataset_read_csv(path, &o->options, o->env, out);
}

#define REFUSE_IF_GIVEN(type, name, ...) \
    if (*o->options.name) \
        return refuse_for_episodes(o, #name);

static trop_status refuse_for_episodes(const opening *o, const char *key)
{
    return trop_fail(TROP_BAD_INPUT, "%s is for flat logs, but %s has episodes already", key,
                     o->source->paths[0]);
}

static trop_status read_parts(opening *o)
{
    while (o->source->paths[o->count])
        o->count++;
    o->parts = TROP_NEW(&o->arena, trop_dataset *, o->count);
    TROP_TRY(o->arena.status);
    for (int i = 0; i < o->count; i++)
        TROP_TRY(read_part(o, o->source->paths[i], &o->parts[i]));
    if (o->has_flat_log)
        return TROP_OK;
    TROP_LOG_COLUMN_OPTIONS(REFUSE_IF_GIVEN)
    return o->options.time_limit ? refuse_for_episodes(o, "time_limit") : TROP_OK;
}

/* The environment's; else those of the first part that states its own, as options change them. */
static trop_status choose_spaces(opening *o)
{
    const trop_log_options *options = &o->options;
    if (o->env) {
        if (o->parts[0]->spaces.observation_size < o->env->spaces.observation_size)
            trop_env_hide_mask(o->env);
        o->spaces = o->env->spaces;
        o->owner = o->env->id;
        return TROP_OK;
    }
    int first = 0;
    for (int i = o->count - 1; i >= 0; i--)
        first = o->parts[i]->has_guessed_spaces ? first : i;
    o->spaces = o->parts[first]->spaces;
    o->owner = o->parts[first]->has_guessed_spaces ? NULL : o->source->paths[first];
    trop_space *action = &o->spaces.action;
    for (int i = 0; !o->owner && i < o->count; i++)
        if (o->parts[i]->spaces.action.kind == TROP_CONTINUOUS)
            action->kind = TROP_CONTINUOUS;
    if (options->action_kind != TROP_GUESS_ACTIONS)
        action->kind =
            options->action_kind == TROP_DISCRETE_ACTIONS ? TROP_DISCRETE : TROP_CONTINUOUS;
    if (!trop_states_action_bounds(options))
        return TROP_OK;
    o->owner = "action_low and action_high";
    TROP_TRY(trop_bound_action(options, &o->arena, action));
    return trop_spaces_check_bounds(&o->spaces, action);
}

/* Logs are joined by the order of their columns, so one name in two places is a mistake. */
static trop_status check_same_order(const opening *o, int first, int other)
{
    const trop_spaces *a = &o->parts[first]->spaces, *b = &o->parts[other]->spaces;
    for (int i = 0; b->entry_names && i < a->observation_size; i++) {
        if (trop_same_heading(a->entry_names[i], b->entry_names[i]))
            continue;
        for (int k = 0; k < a->observation_size; k++)
            if (trop_same_heading(a->entry_names[k], b->entry_names[i]))
                return trop_fail(TROP_BAD_INPUT,
                                 "%s has \"%s\" in another place than %s has; list the columns in "
                                 "one order, with --data-arg observations=NAME,NAME",
                                 o->source->paths[other], b->entry_names[i],
                                 o->source->paths[first]);
    }
    return TROP_OK;
}

/* The whole takes those of the first part that has any. */
static trop_status choose_entry_names(opening *o)
{
    int first = 0;
    while (first + 1 < o->count && !o->parts[first]->spaces.entry_names)
        first++;
    o->spaces.entry_names = o->parts[first]->spaces.entry_names;
    for (int other = first + 1; other < o->count; other++)
        TROP_TRY(check_same_order(o, first, other));
    return TROP_OK;
}

/* Whether the one part can serve as it is stored, with only its description changed. */
static bool serves_as_it_is(const opening *o)
{
    const trop_spaces *own = &o->parts[0]->spaces;
    if (o->count > 1 || o->options.clip_actions ||
        (!o->owner && own->action.kind != o->spaces.action.kind))
        return false;
    for (int p = 0; p < TROP_MAX(own->part_count, o->spaces.part_count); p++)
        if (!trop_image_of(own, p) != !trop_image_of(&o->spaces, p))
            return false;
    return own->structure.image_count == 0 || own->part_count == o->spaces.part_count;
}

static trop_status check_part(opening *o, int i)
{
    /* Bounds that are still to be guessed, or that actions will be moved onto, refuse nothing. */
    bool is_to_be_guessed = !o->owner && !serves_as_it_is(o);
    trop_spaces spaces = o->spaces;
    float *low = TROP_NEW(&o->arena, float, spaces.action.size);
    float *high = TROP_NEW(&o->arena, float, spaces.action.size);
    TROP_TRY(o->arena.status);
    for (int a = 0; a < spaces.action.size; a++) {
        bool is_free =
            is_to_be_guessed || (o->options.clip_actions && a < trop_continuous_actions(&spaces));
        low[a] = is_free ? -INFINITY : spaces.action.low[a];
        high[a] = is_free ? INFINITY : spaces.action.high[a];
    }
    spaces.action.low = low;
    spaces.action.high = high;
    trop_status status =
        trop_dataset_suits(o->parts[i], &spaces, o->owner ? o->owner : o->source->paths[0]);
    return status ? trop_fail(status, "%s: %s", o->source->paths[i], trop_last_error()) : status;
}

static trop_status append(opening *o, const trop_dataset *part, trop_dataset *whole,
                          int64_t *clipped)
{
    const trop_space *space = &whole->spaces.action;
    trop_dataset_reader reader;
    TROP_TRY(trop_dataset_reader_init(&reader, &o->arena, part));
    for (int64_t r = 0; r < part->rows; r++) {
        trop_dataset_row row = trop_dataset_read(&reader, r);
        if (!trop_row_has_action(row.kind))
            row.action = NULL;
        for (int i = 0; row.action && i < space->size; i++)
            *clipped += row.action[i] < space->low[i] || row.action[i] > space->high[i];
        TROP_TRY(trop_dataset_put(whole, &row));
    }
    whole->info.has_rewards &= part->info.has_rewards;
    trop_append(whole->notes, sizeof whole->notes, "%s", part->notes);
    return TROP_OK;
}

static trop_status join(opening *o, trop_dataset **out)
{
    const trop_spaces *spaces = &o->spaces;
    trop_dataset_plan plan = {.observation_parts = spaces->parts,
                              .observation_part_count = spaces->part_count,
                              .action = spaces->action,
                              .structure = spaces->structure};
    if (!o->owner)
        plan.action.low = plan.action.high = NULL;
    TROP_TRY(trop_dataset_create(&plan, out));
    TROP_TRY(trop_spaces_name_entries(&(*out)->spaces, &(*out)->arena, spaces->entry_names));
    int64_t clipped = 0;
    for (int i = 0; i < o->count; i++)
        TROP_TRY(append(o, o->parts[i], *out, &clipped));
    if (o->options.clip_actions)
        trop_dataset_note(*out, "%lld of the actions' numbers were moved onto their bounds",
                          (long long)clipped);
    return trop_dataset_finish(*out);
}

static trop_status take_part(opening *o, trop_dataset **out)
{
    *out = o->parts[0];
    (*out)->has_guessed_spaces = !o->owner;
    TROP_TRY(trop_spaces_copy(&(*out)->spaces, &(*out)->arena, &o->spaces));
    trop_dataset_fill_info(*out);
    return TROP_OK;
}

static trop_status name_env(const opening *o, trop_dataset *whole)
{
    if (o->env)
        return trop_dataset_set_env(whole, o->env->address, o->source->env->args);
    const trop_dataset_plan *known = &whole->info.plan;
    for (int i = 0; i < o->count; i++) {
        const trop_dataset_plan *plan = &o->parts[i]->info.plan;
        if (*plan->env_id && *known->env_id && strcmp(plan->env_id, known->env_id) != 0) {
            trop_dataset_note(whole, "the data is of several environments, %s and %s among them",
                              known->env_id, plan->env_id);
            return TROP_OK;
        }
        known = *known->env_id ? known : plan;
    }
    return known == &whole->info.plan ? TROP_OK
                                      : trop_dataset_set_env(whole, known->env_id, known->env_args);
}

static void note_guess(trop_dataset *dataset)
{
    const trop_space *action = &dataset->spaces.action;
    char bounds[400] = "";
    for (int i = 0; i < TROP_MIN(action->size, MOST_ENTRIES_SHOWN); i++)
        trop_append(bounds, sizeof bounds, "%s%s to %s", i ? ", " : "",
                    trop_float_text(action->low[i]).text, trop_float_text(action->high[i]).text);
    trop_dataset_note(dataset,
                      "the actions are taken to be %s, from %s%s; if not, name the environment, or "
                      "give --data-arg action_kind, action_low and action_high",
                      action->kind == TROP_DISCRETE ? "discrete" : "continuous", bounds,
                      action->size > MOST_ENTRIES_SHOWN ? ", ..." : "");
}

static void note_last_rows(trop_dataset *dataset)
{
    const uint8_t *kinds = dataset->columns[TROP_KINDS].data;
    int64_t count = 0;
    for (int64_t row = 0; row < dataset->rows; row++)
        count += (kinds[row] & TROP_LEADS_NOWHERE) != 0;
    if (count)
        trop_dataset_note(dataset,
                          "the last row of %lld episode%s has no next observation, so it counts "
                          "towards the return but is no transition",
                          (long long)count, count == 1 ? "" : "s");
}

static trop_status open_all(opening *o, trop_dataset **out)
{
    const trop_log_options *options = &o->options;
    TROP_TRY(trop_log_options_read(&o->options, &o->arena, o->source->args));
    if (o->source->env && (trop_states_action_bounds(options) || options->action_kind))
        return trop_fail(TROP_BAD_INPUT,
                         "%s says what its actions are; leave out action_kind, action_low and "
                         "action_high",
                         o->source->env->id);
    if (o->source->env)
        TROP_TRY(trop_env_open(o->source->env, 1, &o->env));
    TROP_TRY(read_parts(o));
    TROP_TRY(choose_spaces(o));
    if (options->clip_actions && !o->owner)
        return trop_fail(
            TROP_BAD_INPUT,
            "clip_actions needs bounds: an environment, or action_low and action_high");
    for (int i = 0; i < o->count; i++)
        TROP_TRY(check_part(o, i));
    TROP_TRY(choose_entry_names(o));
    TROP_TRY(serves_as_it_is(o) ? take_part(o, out) : join(o, out));
    if ((*out)->has_guessed_spaces)
        note_guess(*out);
    note_last_rows(*out);
    return name_env(o, *out);
}

trop_status trop_dataset_open(const trop_dataset_source *source, trop_dataset **out)
{
    if (out)
        *out = NULL;
    if (!source || !source->paths || !source->paths[0] || !out)
        return trop_fail(TROP_BAD_INPUT, "no data was named");
    opening o = {source};
    trop_status status = open_all(&o, out);
    for (int i = 0; o.parts && i < o.count; i++)
        if (o.parts[i] != *out)
            trop_dataset_free(o.parts[i]);
    trop_env_close(o.env);
    trop_arena_free(&o.arena);
    return trop_dataset_keep_if(status, out);
}
