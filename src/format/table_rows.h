/* Splits CSV text into rows of cells with libcsv, passing over comments and empty rows. */
#ifndef TROP_FORMAT_TABLE_ROWS_H
#define TROP_FORMAT_TABLE_ROWS_H

#include <csv.h>
#include <stdint.h>

#include "format/file.h"

/* The text that is left, and the number of its first line. */
typedef struct {
    trop_bytes text;
    int64_t line;
} trop_place;

/* Removes a line, which ends in LF, CR or both, and returns it without its end. One that is too
 * long for a row is cut just past that limit. */
trop_bytes trop_take_line(trop_place *place);

typedef struct {
    trop_place start;   /* Of the current row. */
    trop_bytes comment; /* The last one since the row before, without its '#'. */
    int count;          /* Cells in the row. */
    int width;          /* The same, without the empty ones at its end. */

    trop_place next;
    char separator; /* ' ' stands for runs of spaces. */
    struct csv_parser parser;
    bool has_ended;
    trop_status status;
    char *cells; /* One after another, each with its NUL. */
    size_t *offsets;
    size_t used, cells_capacity, offsets_capacity;
} trop_rows;

void trop_rows_begin(trop_rows *rows, trop_place place, char separator);
/* Moves to the next row. False at the end of the text, or after a failure. */
bool trop_rows_next(trop_rows *rows);
/* Frees the reader, and returns the failure that stopped it, if any. */
trop_status trop_rows_end(trop_rows *rows);

static inline const char *trop_rows_cell(const trop_rows *rows, int column)
{
    return rows->cells + rows->offsets[column];
}

#endif
