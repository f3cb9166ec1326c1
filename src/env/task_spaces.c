#include "env/task_spaces.h"

static trop_space to_space(const char *name, const trop_task_space *space)
{
    return (trop_space){name, space->is_discrete ? TROP_DISCRETE : TROP_CONTINUOUS, space->size,
                        space->low, space->high};
}

static trop_status make_byte_space(const char *name, double size, float most, trop_arena *arena,
                                   trop_space *out)
{
    if (size < 1 || size > TROP_MOST_OBSERVATION_ENTRIES)
        return trop_fail(TROP_BAD_INPUT, "\"%s\" has %.0f entries, but must have from 1 to %d",
                         name, size, TROP_MOST_OBSERVATION_ENTRIES);
    int32_t count = (int32_t)size;
    float *low = TROP_NEW(arena, float, count), *high = TROP_NEW(arena, float, count);
    TROP_TRY(arena->status);
    for (int i = 0; i < count; i++)
        high[i] = most;
    *out = (trop_space){name, TROP_CONTINUOUS, count, low, high};
    return TROP_OK;
}

/* The action is checked first, since its bounds give the mask's size. */
static trop_status make_mask_space(const trop_task *task, trop_arena *arena, trop_space *out)
{
    trop_space action = to_space(NULL, &task->action);
    trop_structure mix = {.discrete_action_entries = task->discrete_action_entries};
    trop_spaces spaces;
    TROP_TRY(trop_spaces_init(&spaces, arena, &(trop_space){.size = 1}, 1, &action));
    TROP_TRY(trop_spaces_add_structure(&spaces, arena, &mix));
    double choices = 0;
    for (int i = trop_continuous_actions(&spaces); i < action.size; i++)
        choices += trop_space_choices(&spaces.action, i);
    if (choices == 0)
        return trop_fail(TROP_BAD_INPUT,
                         "there is a mask function, but no discrete action to mask");
    return make_byte_space("action_mask", choices, 1, arena, out);
}

static trop_status count_parts(const trop_task *task, int *count)
{
    if (task->observation.size != 0)
        return trop_fail(TROP_BAD_INPUT, "both observation and parts are set; keep one of them");
    for (*count = 0; task->parts[*count].name; ++*count)
        if (*count == TROP_MOST_PARTS)
            return trop_fail(TROP_BAD_INPUT, "there are over %d parts; end their list with {0}",
                             TROP_MOST_PARTS);
    return *count ? TROP_OK : trop_fail(TROP_BAD_INPUT, "the first part has no name; name each");
}

static trop_status convert(const trop_task *task, trop_arena *scratch, trop_arena *arena,
                           trop_spaces *out)
{
    const trop_task_part *given =
        task->parts ? task->parts : &(trop_task_part){"", task->observation};
    int count = 1;
    if (task->parts)
        TROP_TRY(count_parts(task, &count));
    trop_space *parts = TROP_NEW(scratch, trop_space, count + 1);
    trop_image *images = TROP_NEW(scratch, trop_image, count);
    TROP_TRY(scratch->status);
    trop_structure structure = {images, 0, task->mask != NULL, task->discrete_action_entries};
    for (int p = 0; p < count; p++) {
        trop_image image = {p, given[p].image.height, given[p].image.width,
                            given[p].image.channels};
        parts[p] = to_space(given[p].name, &given[p].space);
        if (!image.height && !image.width && !image.channels)
            continue;
        double size = (double)image.height * image.width * image.channels;
        TROP_TRY(make_byte_space(given[p].name, size, UINT8_MAX, scratch, &parts[p]));
        images[structure.image_count++] = image;
    }
    if (task->mask)
        TROP_TRY(make_mask_space(task, scratch, &parts[count++]));
    trop_space action = to_space(NULL, &task->action);
    TROP_TRY(trop_spaces_init(out, arena, parts, count, &action));
    return trop_spaces_add_structure(out, arena, &structure);
}

trop_status trop_task_spaces(const trop_task *task, trop_arena *arena, trop_spaces *out)
{
    trop_arena scratch = {0};
    trop_status status = convert(task, &scratch, arena, out);
    trop_arena_free(&scratch);
    return status;
}
