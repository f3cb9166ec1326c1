/* Reads a CSV log, which has a row for each step. */
#ifndef TROP_DATA_DATASET_CSV_H
#define TROP_DATA_DATASET_CSV_H

#include "data/dataset.h"
#include "data/log_options.h"
#include "env/env.h"

/* Each row is checked against the spaces of `env`, unless that is NULL. */
trop_status trop_dataset_read_csv(const char *path, const trop_log_options *options, trop_env *env,
                                  trop_dataset **out);

#endif
