/* What the files that make, read and store datasets share. */
#ifndef TROP_DATA_DATASET_PARTS_H
#define TROP_DATA_DATASET_PARTS_H

#include "data/dataset.h"

/* An empty dataset of these spaces, neither being built nor finished. */
trop_status trop_dataset_new(const trop_spaces *spaces, const char *env_id,
                             const char *const *env_args, trop_dataset **out);

/* Once the columns are in place: finds the episodes, and fills in the info. */
trop_status trop_dataset_index(trop_dataset *dataset);

void trop_dataset_fill_info(trop_dataset *dataset); /* Again, after its spaces have changed. */

trop_status trop_dataset_set_env(trop_dataset *dataset, const char *id, const char *const *args);

/* Adds a line to the notes. */
void trop_dataset_note(trop_dataset *dataset, const char *format, ...) TROP_PRINTF(2, 3);

/* Frees *dataset and sets it to NULL, unless status is TROP_OK. Returns status. */
trop_status trop_dataset_keep_if(trop_status status, trop_dataset **dataset);

trop_status trop_dataset_load(const char *path, trop_dataset **out);

static inline int trop_dataset_width(const trop_dataset *dataset, trop_dataset_column column)
{
    return (int)dataset->columns[column].shape[1];
}

/* Adds a row as it is, but for holding its action, which may be NULL, within the bounds. */
trop_status trop_dataset_put(trop_dataset *dataset, const trop_dataset_row *row);

/* For one that is being built: its action is to take its bounds from the rows, and perhaps its
 * kind. */
trop_status trop_dataset_guess_action(trop_dataset *dataset, bool guesses_kind);

/* A value that cannot be, among some logged steps. */
typedef struct {
    enum { TROP_IN_OBSERVATION, TROP_IN_ACTION, TROP_IN_REWARD, TROP_IN_NEXT_OBSERVATION } array;
    int64_t row;
    int entry;
    char text[200]; /* Such as "is 3, outside the bounds -2 to 2". */
} trop_log_fault;

bool trop_find_log_fault(const trop_spaces *spaces, const trop_logged_steps *steps,
                         trop_log_fault *fault);

#endif
