#include "data/dataset_parts.h"

#include <stdarg.h>

#include "base/text.h"

enum { BYTES_BETWEEN_RELEASES = 2 << 20 };

static const char *const *copy_args(trop_arena *arena, const char *const *args)
{
    int count = 0;
    while (args && args[count])
        count++;
    const char **copy = TROP_NEW(arena, const char *, count + 1);
    for (int i = 0; copy && i < count; i++)
        copy[i] = trop_arena_print(arena, "%s", args[i]);
    return copy;
}

static void lay_out(trop_dataset *dataset)
{
    const trop_spaces *spaces = &dataset->spaces;
    int pixels = 0;
    for (int p = 0; p < spaces->part_count; p++)
        pixels += trop_image_of(spaces, p) ? spaces->parts[p].size : 0;
    trop_array *columns = dataset->columns;
    columns[TROP_NUMBERS] =
        (trop_array){"observations", TROP_F32, 2, {0, spaces->observation_size - pixels}};
    columns[TROP_PIXELS] = (trop_array){"pixels", TROP_U8, 2, {0, pixels}};
    columns[TROP_ACTIONS] = (trop_array){"actions", TROP_F32, 2, {0, spaces->action.size}};
    columns[TROP_REWARDS] = (trop_array){"rewards", TROP_F32, 2, {0, 1}};
    columns[TROP_KINDS] = (trop_array){"kinds", TROP_U8, 2, {0, 1}};
}

trop_status trop_dataset_new(const trop_spaces *spaces, const char *env_id,
                             const char *const *env_args, trop_dataset **out)
{
    trop_arena arena = {0};
    trop_dataset *dataset = *out = TROP_NEW(&arena, trop_dataset, 1);
    if (!dataset)
        return TROP_FAILED;
    dataset->arena = arena;
    dataset->info.has_rewards = true;
    dataset->info.notes = dataset->notes;
    trop_status status = trop_dataset_set_env(dataset, env_id, env_args);
    if (status == TROP_OK)
        status = trop_spaces_copy(&dataset->spaces, &dataset->arena, spaces);
    if (status == TROP_OK)
        lay_out(dataset);
    return trop_dataset_keep_if(status, out);
}

void trop_dataset_free(trop_dataset *dataset)
{
    if (!dataset)
        return;
    trop_safetensors_close(&dataset->file);
    for (int c = 0; c < TROP_DATASET_COLUMNS; c++)
        trop_spool_free(&dataset->spools[c]);
    trop_arena_free(&dataset->arena);
}

trop_status trop_dataset_keep_if(trop_status status, trop_dataset **dataset)
{
    if (status != TROP_OK) {
        trop_dataset_free(*dataset);
        *dataset = NULL;
    }
    return status;
}

void trop_dataset_note(trop_dataset *dataset, const char *format, ...)
{
    char line[1024];
    va_list values;
    va_start(values, format);
    vsnprintf(line, sizeof line, format, values);
    va_end(values);
    trop_append(dataset->notes, sizeof dataset->notes, "%s\n", line);
}

trop_status trop_dataset_set_env(trop_dataset *dataset, const char *id, const char *const *args)
{
    dataset->info.plan.env_id = trop_arena_print(&dataset->arena, "%s", id ? id : "");
    dataset->info.plan.env_args = copy_args(&dataset->arena, args);
    return dataset->arena.status;
}

void trop_dataset_fill_info(trop_dataset *dataset)
{
    trop_dataset_info *info = &dataset->info;
    info->plan.observation_parts = dataset->spaces.parts;
    info->plan.observation_part_count = dataset->spaces.part_count;
    info->plan.action = dataset->spaces.action;
    info->plan.structure = dataset->spaces.structure;
    info->observation_size = dataset->spaces.observation_size;
    info->transitions = dataset->rows - info->episodes;
    double sum = 0;
    for (int64_t e = 0; e < info->episodes; e++)
        sum += dataset->episodes[e].total_reward;
    info->return_mean = sum / (double)info->episodes;
}

trop_status trop_dataset_index(trop_dataset *dataset)
{
    const uint8_t *kinds = dataset->columns[TROP_KINDS].data;
    const float *rewards = dataset->columns[TROP_REWARDS].data;
    int64_t count = 0;
    for (int64_t row = 0; row < dataset->rows; row++)
        count += kinds[row] != TROP_ROW_STEP;
    if (count == dataset->rows)
        return trop_fail(TROP_BAD_INPUT, "there are no transitions%s",
                         count ? ": each episode has one row, and no next observation" : "");
    if (kinds[dataset->rows - 1] == TROP_ROW_STEP)
        return trop_fail(TROP_BAD_INPUT, "its last step leads to no observation");

    trop_dataset_episode *episode = TROP_NEW(&dataset->arena, trop_dataset_episode, count);
    TROP_TRY(dataset->arena.status);
    dataset->episodes = episode;
    dataset->info.episodes = count;
    for (int64_t row = 0; row < dataset->rows; row++) {
        episode->total_reward += rewards[row];
        if (kinds[row] == TROP_ROW_STEP) {
            episode->steps++;
        } else {
            episode->first_row = row - episode->steps;
            episode->end = (trop_row_kind)(kinds[row] & TROP_KIND_BITS);
            episode++;
        }
    }
    trop_dataset_fill_info(dataset);
    trop_dataset_release(dataset);
    return TROP_OK;
}

trop_status trop_dataset_check_ready(const trop_dataset *dataset)
{
    if (dataset && dataset->episodes)
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT, "the dataset is %s",
                     dataset ? "not finished; call trop_dataset_finish first" : "NULL");
}

const trop_dataset_info *trop_dataset_describe(const trop_dataset *dataset)
{
    return trop_dataset_check_ready(dataset) == TROP_OK ? &dataset->info : NULL;
}

void trop_dataset_release(const trop_dataset *dataset)
{
    for (int c = 0; c < TROP_DATASET_COLUMNS; c++)
        trop_release_pages(
            (trop_bytes){dataset->columns[c].data, trop_array_bytes(&dataset->columns[c])});
}

uint32_t trop_dataset_checksum(const trop_dataset *dataset)
{
    uint32_t crc = 0;
    for (int c = 0; c < TROP_DATASET_COLUMNS; c++)
        crc = trop_array_crc(crc, &dataset->columns[c], true);
    trop_dataset_release(dataset);
    return crc;
}

trop_status trop_dataset_reader_init(trop_dataset_reader *reader, trop_arena *arena,
                                     const trop_dataset *dataset)
{
    TROP_TRY(trop_dataset_check_ready(dataset));
    *reader = (trop_dataset_reader){.dataset = dataset};
    for (int i = 0; i < 2 && trop_dataset_width(dataset, TROP_PIXELS); i++)
        reader->unpacked[i] = TROP_NEW(arena, float, dataset->spaces.observation_size);
    return arena->status;
}

static const void *cells_of(const trop_dataset *dataset, trop_dataset_column column, int64_t row)
{
    const trop_array *array = &dataset->columns[column];
    return (const char *)array->data +
           (size_t)(row * array->shape[1]) * trop_dtype_bytes(array->dtype);
}

static const float *observation_of(const trop_dataset_reader *reader, int64_t row)
{
    const trop_spaces *spaces = &reader->dataset->spaces;
    const float *numbers = cells_of(reader->dataset, TROP_NUMBERS, row);
    const uint8_t *pixels = cells_of(reader->dataset, TROP_PIXELS, row);
    float *to = reader->unpacked[row % 2];
    if (!to)
        return numbers;
    for (int p = 0; p < spaces->part_count; p++) {
        bool is_image = trop_image_of(spaces, p);
        for (int i = 0; i < spaces->parts[p].size; i++)
            *to++ = is_image ? (float)*pixels++ : *numbers++;
    }
    return reader->unpacked[row % 2];
}

trop_dataset_row trop_dataset_read(trop_dataset_reader *reader, int64_t row)
{
    const trop_dataset *dataset = reader->dataset;
    if (--reader->rows_until_release < 0) {
        int floats = dataset->spaces.observation_size + dataset->spaces.action.size;
        reader->rows_until_release = BYTES_BETWEEN_RELEASES / (int)sizeof(float) / floats;
        trop_dataset_release(dataset);
    }
    return (trop_dataset_row){observation_of(reader, row), cells_of(dataset, TROP_ACTIONS, row),
                              *(const float *)cells_of(dataset, TROP_REWARDS, row),
                              *(const uint8_t *)cells_of(dataset, TROP_KINDS, row)};
}

void trop_dataset_seek(trop_dataset_reader *reader, int64_t episode)
{
    reader->row = reader->dataset->episodes[episode].first_row;
    reader->end_row = reader->row + reader->dataset->episodes[episode].steps;
}

bool trop_dataset_next(trop_dataset_reader *reader, trop_step *step)
{
    if (reader->row == reader->end_row)
        return false;
    trop_dataset_row row = trop_dataset_read(reader, reader->row);
    trop_dataset_row next = trop_dataset_read(reader, ++reader->row);
    *step = (trop_step){.observation = row.observation,
                        .action = row.action,
                        .reward = row.reward,
                        .next_observation = next.observation,
                        .next_kind = TROP_ROW_OPEN};
    if (next.kind != TROP_ROW_STEP)
        step->next_kind = (next.kind & TROP_KIND_BITS) == TROP_ROW_TERMINATED ? TROP_ROW_TERMINATED
                                                                              : TROP_ROW_TRUNCATED;
    return true;
}

static void copy_episode(trop_dataset_reader *reader, const trop_dataset_episode *episode,
                         float *observations, float *actions, float *rewards)
{
    const int size = reader->dataset->spaces.observation_size;
    const int action_size = reader->dataset->spaces.action.size;
    for (int64_t t = 0; t <= episode->steps; t++) {
        trop_dataset_row row = trop_dataset_read(reader, episode->first_row + t);
        if (observations)
            memcpy(observations + t * size, row.observation, sizeof(float) * size);
        if (actions && t < episode->steps)
            memcpy(actions + t * action_size, row.action, sizeof(float) * action_size);
        if (rewards && t < episode->steps)
            rewards[t] = row.reward;
    }
}

trop_status trop_dataset_get_episode(const trop_dataset *dataset, int64_t index,
                                     trop_logged_episode *out, float *observations, float *actions,
                                     float *rewards)
{
    static const uint8_t outcomes[TROP_KIND_BITS + 1] = {
        [TROP_ROW_TERMINATED] = TROP_TERMINATED, [TROP_ROW_TRUNCATED] = TROP_TRUNCATED};
    TROP_TRY(trop_dataset_check_ready(dataset));
    if (index < 0 || index >= dataset->info.episodes)
        return trop_fail(TROP_BAD_INPUT, "there is no episode %lld; they count from 0 to %lld",
                         (long long)index, (long long)dataset->info.episodes - 1);
    const trop_dataset_episode *episode = &dataset->episodes[index];
    if (out)
        *out = (trop_logged_episode){episode->steps, episode->total_reward, outcomes[episode->end]};
    if (!observations && !actions && !rewards)
        return TROP_OK;
    trop_arena arena = {0};
    trop_dataset_reader reader;
    trop_status status = trop_dataset_reader_init(&reader, &arena, dataset);
    if (status == TROP_OK)
        copy_episode(&reader, episode, observations, actions, rewards);
    trop_arena_free(&arena);
    return status;
}
