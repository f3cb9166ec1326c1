/* Opens whatever a user names as data. */
#include "data/dataset_parts.h"

trop_status trop_dataset_open(const trop_dataset_source *source, trop_dataset **out)
{
    *out = NULL;
    if (!source->paths[0] || source->paths[1])
        return trop_fail(TROP_BAD_INPUT, "name one dataset's file");
    return trop_dataset_load(source->paths[0], out);
}
