/* Which columns of a CSV log hold what: as the options name them, or else by their own names. */
#ifndef TROP_DATA_LOG_COLUMNS_H
#define TROP_DATA_LOG_COLUMNS_H

#include "data/log_options.h"
#include "format/table.h"

typedef enum {
    TROP_LOG_OBSERVATION,
    TROP_LOG_ACTION,
    TROP_LOG_REWARD,
    TROP_LOG_NEXT_OBSERVATION,
    TROP_LOG_TERMINATED,
    TROP_LOG_TRUNCATED,
    TROP_LOG_DONE, /* Either of those two. */
    TROP_LOG_STEP,
    TROP_LOG_EPISODE,
    TROP_LOG_UNREAD,
    TROP_LOG_ROLES
} trop_log_role;

typedef struct {
    int *columns;
    int count; /* 0 if the log has none. */
} trop_column_list;

trop_status trop_find_log_columns(const trop_table *table, const trop_log_options *options,
                                  trop_arena *arena, trop_column_list roles[TROP_LOG_ROLES]);

/* Adds to text[capacity] what each column was taken for, and which were not read. */
void trop_describe_log_columns(const trop_table *table, const trop_column_list *roles, char *text,
                               size_t capacity);

#endif
