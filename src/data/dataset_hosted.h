/* Has the host read a format that needs Python's libraries: Minari, HDF5 or numpy's .npz. */
#ifndef TROP_DATA_DATASET_HOSTED_H
#define TROP_DATA_DATASET_HOSTED_H

#include "data/dataset.h"
#include "data/log_options.h"

typedef enum { TROP_MINARI, TROP_HDF5, TROP_NPZ } trop_hosted_format;

trop_status trop_dataset_read_hosted(const trop_dataset_source *source, const char *path,
                                     trop_hosted_format format, const trop_log_options *options,
                                     trop_dataset **out);

#endif
