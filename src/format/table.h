/* Reads columns of numbers from CSV as programs, spreadsheets and people save it.
 *
 * The separator is a comma, semicolon, tab, '|' or runs of spaces. Titles above the table, lines
 * that start with '#', empty rows and empty last columns are skipped; the header is optional.
 * Numbers may have decimal commas or grouped thousands, and TRUE and FALSE are 1 and 0. What could
 * be read in two ways is refused. Every refusal is TROP_BAD_INPUT and says where. */
#ifndef TROP_FORMAT_TABLE_H
#define TROP_FORMAT_TABLE_H

#include <stdint.h>

#include "base/dtype.h"
#include "format/file.h"

enum { TROP_MOST_COLUMNS = 1 << 20, TROP_LONGEST_ROW = 16 << 20, TROP_LONGEST_PIPE = 1 << 28 };

typedef struct {
    const char *path;
    const char *comment;      /* What follows '#' on the first line, or NULL. */
    const char *const *names; /* [columns], or NULL if the file has no header. */
    int columns;
    int64_t rows; /* May be 0 if there is a header. */
    trop_arena arena;
    struct trop_table_source *source;
} trop_table;

/* Finds the layout and counts the rows of a file or pipe. No cell needs to be a number yet.
 * After a failure there is nothing to close. */
trop_status trop_table_open(trop_table *table, const char *path);
/* A zeroed or closed table is allowed. */
void trop_table_close(trop_table *table);

/* Letter case, spaces, '-' and '_' do not count in a column's name. */
bool trop_same_heading(const char *a, const char *b);
/* The first column with this name; else the only one that differs by "speed" for "speed [m/s]", or
 * the reverse; else -1. */
int trop_table_find(const trop_table *table, const char *name);
/* The same, but a column that is missing or stands twice is a failure. */
trop_status trop_table_require(const trop_table *table, const char *name, int *column);

typedef struct {
    const int *columns; /* NULL means 0 to count - 1. */
    int count;
    trop_dtype dtype; /* TROP_F32 or TROP_F64. */
    bool allow_gaps;  /* Empty cells give NaN, and NaN and infinity pass. */
    void *values;     /* Receives [rows, count]. */
    int64_t *lines;   /* If not NULL, receives each row's line in the file, from 1. */

    /* If not NULL, `values` holds one row, and this is called on each in turn. `label` is the text
     * in the column that label_column points to, if any. */
    trop_status (*on_row)(void *context, int64_t line, const char *label);
    void *context;
    const int *label_column;
} trop_table_query;

typedef struct {
    char text[200];
} trop_cell_name;

/* Such as "line 7, column 2 (reward)". */
trop_cell_name trop_table_name_cell(const trop_table *table, int64_t line, int column);

/* Each call is a pass over the file, so ask for all the columns at once. */
trop_status trop_table_numbers(const trop_table *table, const trop_table_query *query);

#endif
