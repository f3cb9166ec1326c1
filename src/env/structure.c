/* Pictures, masks and mixed actions: what is added to plain spaces. */
#include "env/spaces.h"

static trop_status check_image(const trop_spaces *spaces, const trop_image *image, int least_part)
{
    int last_part = spaces->part_count - 1 - spaces->structure.has_mask;
    if (image->part < least_part || image->part > last_part)
        return trop_fail(TROP_BAD_INPUT,
                         "an image is said to be part %d of the observation, but must be one from "
                         "%d to %d; list images in the order of their parts",
                         image->part, least_part, last_part);
    const trop_space *part = &spaces->parts[image->part];
    if (image->height < 1 || image->width < 1 || image->channels < 1 ||
        (double)image->height * image->width * image->channels != part->size)
        return trop_fail(TROP_BAD_INPUT,
                         "%s has %d entries, which are no image of %d by %d with %d channels",
                         trop_spaces_name(spaces, part).text, part->size, image->height,
                         image->width, image->channels);
    for (int i = 0; i < part->size; i++)
        if (part->kind != TROP_CONTINUOUS || part->low[i] != 0 || part->high[i] != part->high[0] ||
            part->high[i] < 1 || part->high[i] > UINT8_MAX)
            return trop_fail(TROP_BAD_INPUT,
                             "%s is an image, so it must be continuous, with every entry from 0 "
                             "to one number from 1 to 255",
                             trop_spaces_name(spaces, part).text);
    return TROP_OK;
}

static trop_status check_mask(const trop_spaces *spaces)
{
    const trop_space *mask = &spaces->parts[spaces->part_count - 1];
    int64_t choices = 0;
    for (int i = trop_continuous_actions(spaces); i < spaces->action.size; i++)
        choices += trop_space_choices(&spaces->action, i);
    if (spaces->part_count > 1 && mask->kind == TROP_CONTINUOUS && mask->size == choices)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "the action mask has %d entries, but must follow the observation with a "
                     "number for each of the action's %lld discrete choices",
                     mask->size, (long long)choices);
}

trop_status trop_spaces_add_structure(trop_spaces *spaces, trop_arena *arena,
                                      const trop_structure *structure)
{
    int discrete = structure->discrete_action_entries, count = structure->image_count;
    if (discrete < 0 || discrete >= spaces->action.size ||
        (discrete && spaces->action.kind != TROP_CONTINUOUS))
        return trop_fail(TROP_BAD_INPUT,
                         "discrete_action_entries is %d, but must be 0, or for a continuous action "
                         "less than its %d entries",
                         discrete, spaces->action.size);
    if (count < 0 || count > spaces->part_count || (count && !structure->images))
        return trop_fail(TROP_BAD_INPUT, "%d images are announced, but at most %d can be listed",
                         count, structure->images ? spaces->part_count : 0);
    trop_image *images = TROP_NEW(arena, trop_image, count + 1);
    TROP_TRY(arena->status);
    spaces->structure = *structure;
    for (int i = 0; i < count; i++) {
        images[i] = structure->images[i];
        TROP_TRY(check_image(spaces, &images[i], i ? images[i - 1].part + 1 : 0));
    }
    spaces->structure.images = images;
    TROP_TRY(trop_spaces_check_bounds(spaces, &spaces->action));
    return structure->has_mask ? check_mask(spaces) : TROP_OK;
}

trop_status trop_spaces_name_entries(trop_spaces *spaces, trop_arena *arena,
                                     const char *const *names)
{
    const char **copies = names ? TROP_NEW(arena, const char *, spaces->observation_size) : NULL;
    for (int i = 0; copies && i < spaces->observation_size; i++)
        copies[i] = trop_arena_print(arena, "%s", names[i]);
    spaces->entry_names = copies;
    return arena->status;
}

trop_status trop_spaces_copy(trop_spaces *copy, trop_arena *arena, const trop_spaces *original)
{
    TROP_TRY(
        trop_spaces_init(copy, arena, original->parts, original->part_count, &original->action));
    TROP_TRY(trop_spaces_name_entries(copy, arena, original->entry_names));
    return trop_spaces_add_structure(copy, arena, &original->structure);
}

const trop_image *trop_image_of(const trop_spaces *spaces, int part)
{
    for (int i = 0; i < spaces->structure.image_count; i++)
        if (spaces->structure.images[i].part == part)
            return &spaces->structure.images[i];
    return NULL;
}
