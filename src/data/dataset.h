/* A dataset: one stream of the rows of layout.h, stored by column in mapped files. Pictures are
 * bytes, and actions are in the environment's own units. */
#ifndef TROP_DATA_DATASET_H
#define TROP_DATA_DATASET_H

#include "data/chunk.h"
#include "env/spaces.h"
#include "format/safetensors.h"
#include "format/spool.h"
#include "tropism/dataset.h"

typedef enum {
    TROP_NUMBERS, /* Of the observation's parts that are no pictures. */
    TROP_PIXELS,
    TROP_ACTIONS,
    TROP_REWARDS,
    TROP_KINDS,
    TROP_DATASET_COLUMNS
} trop_dataset_column;

/* A byte of TROP_KINDS is a trop_row_kind, to which an episode's last row may add one of these. */
enum {
    TROP_KIND_BITS = 3,
    TROP_LEADS_NOWHERE = 4, /* It has an action and a reward, but the log lacks where they led. */
    TROP_STANDS_IN = 8      /* The log lacks this terminal observation, so the last is repeated. */
};

static inline bool trop_row_has_action(uint8_t kind)
{
    return kind == TROP_ROW_STEP || kind & TROP_LEADS_NOWHERE;
}

typedef struct {
    int64_t first_row;
    int64_t steps;     /* Transitions; 0 if its one logged step leads nowhere. */
    trop_row_kind end; /* TROP_ROW_OPEN if the log just stops. */
    double total_reward;
} trop_dataset_episode;

struct trop_dataset {
    trop_dataset_info info;
    trop_spaces spaces;
    bool has_guessed_spaces; /* The log stated none, so they are what its values suggest. */
    int64_t rows;
    const trop_dataset_episode *episodes;
    trop_array columns[TROP_DATASET_COLUMNS]; /* Each is [rows, width]. */

    const char *const
        *entry_names; /* NULL, or the columns of the observation and then the action. */
    char notes[4096];

    trop_arena arena;
    trop_safetensors_file file; /* Either this holds the columns, or the spools do. */
    trop_spool spools[TROP_DATASET_COLUMNS];
    struct trop_dataset_builder *builder; /* NULL once it is finished. */
};

/* Refuses a dataset that is NULL or not finished. */
trop_status trop_dataset_check_ready(const trop_dataset *dataset);

/* Refuses unless the data could have come from an environment with these spaces, which a learner
 * may then use in place of the dataset's own. */
trop_status trop_dataset_suits(const trop_dataset *dataset, const trop_spaces *spaces,
                               const char *env_id);

/* Of the rows alone, to tell whether the data is still the same. Reads them all. */
uint32_t trop_dataset_checksum(const trop_dataset *dataset);

/* Hands out steps, and lets go of the memory behind them as it goes:
 *
 *     trop_dataset_seek(&reader, episode);
 *     while (trop_dataset_next(&reader, &step)) ...
 *
 * A step lasts until the next. Its next_kind is TROP_ROW_OPEN but at an episode's end, where one
 * that just stops counts as truncated. */
typedef struct {
    const trop_dataset *dataset;
    int64_t row, end_row;
    int64_t rows_until_release;
    float *unpacked[2];
} trop_dataset_reader;

trop_status trop_dataset_reader_init(trop_dataset_reader *reader, trop_arena *arena,
                                     const trop_dataset *dataset);
void trop_dataset_seek(trop_dataset_reader *reader, int64_t episode);
bool trop_dataset_next(trop_dataset_reader *reader, trop_step *step);

/* Any row as it is stored. It lasts until another but the one after it is read. */
typedef struct {
    const float *observation, *action;
    float reward;
    uint8_t kind;
} trop_dataset_row;

trop_dataset_row trop_dataset_read(trop_dataset_reader *reader, int64_t row);

/* Gives back the memory that reading took. */
void trop_dataset_release(const trop_dataset *dataset);

/* Building: trop_dataset_create, or this; trop_dataset_add, or that; then trop_dataset_finish. */
trop_status trop_dataset_begin(const trop_spaces *spaces, const char *env_id,
                               const char *const *env_args, trop_dataset **out);
trop_status trop_dataset_add_step(trop_dataset *dataset, const trop_step *step);

#endif
