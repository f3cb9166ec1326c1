/* Spaces as text:
 *
 *     {"version": 1, "observation": [SPACE, ...], "action": SPACE}
 *     SPACE is {"name": "", "discrete": false, "size": 2, "low": [-1.0, null], "high": 1.0}
 *
 * JSON has no infinity, so null is no bound. One value stands for a list of equal ones.
 * Spaces with a structure are of version 2, which adds
 *
 *     "structure": {"images": [IMAGE, ...], "mask": false, "discrete_action_entries": 0}
 *     IMAGE is {"part": 0, "height": 84, "width": 84, "channels": 1, "channels_first": false}
 *
 * Either version may have "entry_names", a text for each entry of the observation. */
#include <math.h>

#include "base/shortage.h"
#include "env/spaces.h"
#include "format/json.h"

enum { PLAIN_VERSION = 1, STRUCTURED_VERSION = 2, FLOAT_DIGITS = 9 };
/* A picture may have more pixels than its CNN has weights. */
enum { FREE_ENTRIES = 1 << 20, ENTRIES_PER_BYTE = 16 };

static json_t *bound_to_json(float bound)
{
    return isinf(bound) ? json_null() : json_real(bound);
}

/* Takes over both; if either is NULL, so is the result. */
static json_t *append(json_t *list, json_t *item)
{
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *bounds_to_json(const float *bounds, int size)
{
    int equal = 1;
    while (equal < size && bounds[equal] == bounds[0])
        equal++;
    if (equal == size)
        return bound_to_json(bounds[0]);
    json_t *list = json_array();
    for (int i = 0; i < size; i++)
        list = append(list, bound_to_json(bounds[i]));
    return list;
}

static json_t *space_to_json(const trop_space *space)
{
    return json_pack("{s:s, s:b, s:i, s:o, s:o}", "name", space->name, "discrete",
                     space->kind == TROP_DISCRETE, "size", space->size, "low",
                     bounds_to_json(space->low, space->size), "high",
                     bounds_to_json(space->high, space->size));
}

static json_t *structure_to_json(const trop_structure *structure)
{
    json_t *images = json_array();
    for (int i = 0; i < structure->image_count; i++) {
        const trop_image *image = &structure->images[i];
        images =
            append(images, json_pack("{s:i, s:i, s:i, s:i, s:b}", "part", image->part, "height",
                                     image->height, "width", image->width, "channels",
                                     image->channels, "channels_first", image->is_channels_first));
    }
    return json_pack("{s:o, s:b, s:i}", "images", images, "mask", structure->has_mask,
                     "discrete_action_entries", structure->discrete_action_entries);
}

static json_t *names_to_json(const trop_spaces *spaces)
{
    json_t *names = json_array();
    for (int i = 0; i < spaces->observation_size; i++)
        names = append(names, json_string(spaces->entry_names[i]));
    return names;
}

/* Takes over both, as append does. */
static json_t *with(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

const char *trop_spaces_to_text(const trop_spaces *spaces, trop_arena *arena)
{
    const size_t style = JSON_COMPACT | JSON_REAL_PRECISION(FLOAT_DIGITS);
    errno = 0;
    json_t *parts = json_array();
    for (int p = 0; p < spaces->part_count; p++)
        parts = append(parts, space_to_json(&spaces->parts[p]));
    const trop_structure *structure = &spaces->structure;
    bool is_plain =
        !structure->image_count && !structure->has_mask && !structure->discrete_action_entries;
    json_t *root =
        json_pack("{s:i, s:o, s:o}", "version", is_plain ? PLAIN_VERSION : STRUCTURED_VERSION,
                  "observation", parts, "action", space_to_json(&spaces->action));
    if (!is_plain)
        root = with(root, "structure", structure_to_json(structure));
    if (spaces->entry_names)
        root = with(root, "entry_names", names_to_json(spaces));
    if (!root)
        return trop_fail(NULL, "could not describe the spaces: %s",
                         errno == ENOMEM ? "out of memory" : "their names must be UTF-8");
    const char *text = trop_json_text(arena, root, style);
    json_decref(root);
    return text;
}

static trop_status bounds_from_json(const json_t *json, int size, float absent, trop_arena *arena,
                                    const float **out)
{
    if (json_is_array(json) && json_array_size(json) != (size_t)size)
        return trop_fail(TROP_BAD_INPUT, "%d entries have %zu bounds", size, json_array_size(json));
    float *bounds = TROP_NEW(arena, float, size);
    if (!bounds)
        return TROP_FAILED;
    for (int i = 0; i < size; i++) {
        const json_t *bound = json_is_array(json) ? json_array_get(json, (size_t)i) : json;
        if (!json_is_null(bound) && !json_is_number(bound))
            return trop_fail(TROP_BAD_INPUT, "bound %d is neither a number nor null", i);
        bounds[i] = json_is_null(bound) ? absent : (float)json_number_value(bound);
    }
    *out = bounds;
    return TROP_OK;
}

/* Takes the space's entries out of *room, so that a short text cannot claim much memory. */
static trop_status space_from_json(json_t *json, trop_arena *arena, int *room, trop_space *out)
{
    json_error_t error;
    json_t *low, *high;
    json_int_t size;
    int is_discrete;
    if (json_unpack_ex(json, &error, 0, "{s:s, s:b, s:I, s:o, s:o}", "name", &out->name, "discrete",
                       &is_discrete, "size", &size, "low", &low, "high", &high) != 0)
        return trop_fail(TROP_BAD_INPUT, "%s", error.text);
    if (size < 1 || size > *room)
        return trop_fail(TROP_BAD_INPUT, "a size is %lld, but must be from 1 to %d in this file",
                         size, *room);
    out->kind = is_discrete ? TROP_DISCRETE : TROP_CONTINUOUS;
    out->size = (int32_t)size;
    *room -= out->size;
    TROP_TRY(bounds_from_json(low, out->size, -INFINITY, arena, &out->low));
    return bounds_from_json(high, out->size, INFINITY, arena, &out->high);
}

static trop_status structure_from_json(json_t *json, trop_arena *arena, trop_structure *out)
{
    json_error_t error;
    json_t *list;
    int flag;
    if (json_unpack_ex(json, &error, 0, "{s:o, s:b, s:i}", "images", &list, "mask", &flag,
                       "discrete_action_entries", &out->discrete_action_entries) != 0)
        return trop_fail(TROP_BAD_INPUT, "%s", error.text);
    out->has_mask = flag;
    out->image_count = (int32_t)json_array_size(list);
    trop_image *images = TROP_NEW(arena, trop_image, out->image_count);
    TROP_TRY(arena->status);
    for (int i = 0; i < out->image_count; i++) {
        trop_image *image = &images[i];
        if (json_unpack_ex(json_array_get(list, (size_t)i), &error, 0, "{s:i, s:i, s:i, s:i, s:b}",
                           "part", &image->part, "height", &image->height, "width", &image->width,
                           "channels", &image->channels, "channels_first", &flag) != 0)
            return trop_fail(TROP_BAD_INPUT, "%s", error.text);
        image->is_channels_first = flag;
    }
    out->images = images;
    return TROP_OK;
}

static trop_status names_from_json(trop_spaces *spaces, trop_arena *arena, trop_arena *scratch,
                                   const json_t *list)
{
    if (json_array_size(list) != (size_t)spaces->observation_size)
        return trop_fail(TROP_BAD_INPUT, "%d entries have %zu names", spaces->observation_size,
                         json_array_size(list));
    const char **names = TROP_NEW(scratch, const char *, spaces->observation_size);
    TROP_TRY(scratch->status);
    for (int i = 0; i < spaces->observation_size; i++)
        if (!(names[i] = json_string_value(json_array_get(list, (size_t)i))))
            return trop_fail(TROP_BAD_INPUT, "the name of entry %d is not text", i);
    return trop_spaces_name_entries(spaces, arena, names);
}

static trop_status spaces_from_json(trop_spaces *spaces, trop_arena *arena, trop_arena *scratch,
                                    json_t *root, size_t file_bytes)
{
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version != PLAIN_VERSION && version != STRUCTURED_VERSION)
        return trop_fail(TROP_BAD_INPUT,
                         "their version is %lld, but this tropism reads versions %d and %d",
                         version, PLAIN_VERSION, STRUCTURED_VERSION);
    json_t *list = json_object_get(root, "observation");
    size_t count = json_array_size(list);
    trop_space *parts = TROP_NEW(scratch, trop_space, count), action;
    if (!parts)
        return TROP_FAILED;
    int observation_room = (int)TROP_MIN(FREE_ENTRIES + ENTRIES_PER_BYTE * file_bytes,
                                         (size_t)TROP_MOST_OBSERVATION_ENTRIES);
    int action_room = TROP_MOST_ACTION_ENTRIES;
    for (size_t p = 0; p < count; p++)
        TROP_TRY(space_from_json(json_array_get(list, p), scratch, &observation_room, &parts[p]));
    TROP_TRY(space_from_json(json_object_get(root, "action"), scratch, &action_room, &action));
    trop_structure structure = {0};
    if (version == STRUCTURED_VERSION)
        TROP_TRY(structure_from_json(json_object_get(root, "structure"), scratch, &structure));
    TROP_TRY(trop_spaces_init(spaces, arena, parts, (int)count, &action));
    const json_t *names = json_object_get(root, "entry_names");
    if (names)
        TROP_TRY(names_from_json(spaces, arena, scratch, names));
    return trop_spaces_add_structure(spaces, arena, &structure);
}

trop_status trop_spaces_from_text(trop_spaces *spaces, trop_arena *arena, const char *text,
                                  size_t file_bytes)
{
    json_error_t error;
    errno = 0;
    json_t *root = json_loads(text, 0, &error);
    trop_arena scratch = {0};
    trop_status status = root ? spaces_from_json(spaces, arena, &scratch, root, file_bytes)
                              : trop_fail(TROP_BAD_INPUT, "%s", error.text);
    status = trop_blame_memory(status);
    trop_arena_free(&scratch);
    json_decref(root);
    if (status != TROP_OK)
        return trop_fail(status, "the saved spaces cannot be read: %s", trop_last_error());
    return TROP_OK;
}
