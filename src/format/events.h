/* Scalars for TensorBoard. Flush and close `file` with the calls of log_file.h. */
#ifndef TROP_FORMAT_EVENTS_H
#define TROP_FORMAT_EVENTS_H

#include "format/log_file.h"

enum { TROP_LONGEST_TAG = 255 };

typedef struct {
    trop_log_file file;
} trop_events;

/* Starts a new file in the folder, named to sort after earlier ones. Times are as from
 * trop_wall_time. */
trop_status trop_events_open(trop_events *events, trop_arena *arena, const char *folder,
                             double wall_time);

trop_status trop_events_add(trop_events *events, double wall_time, int64_t step, const char *tag,
                            float value);

#endif
