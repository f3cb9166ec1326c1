/* Writes CSV a cell at a time, without allocating. Flush and close `file` with the calls of
 * log_file.h. table.h reads it back. */
#ifndef TROP_FORMAT_CSV_H
#define TROP_FORMAT_CSV_H

#include "format/log_file.h"

typedef struct {
    const char *comment; /* If not NULL, a first line that is written after '#'. */
    const char *const *names;
    int count;
} trop_csv_header;

typedef struct {
    trop_log_file file;
    int columns;
    int filled; /* Cells in the current row. */
} trop_csv;

/* Starts a file with this header. A file that exists must have the same columns; it keeps its
 * comment, loses any last row that a crash cut short, and is added to. */
trop_status trop_csv_open(trop_csv *csv, trop_arena *arena, const char *path,
                          const trop_csv_header *header);

/* Numbers get the fewest digits that read back exactly. NaN means unknown: an empty cell. */
void trop_csv_double(trop_csv *csv, double value);
void trop_csv_float(trop_csv *csv, float value);

/* Text that a spreadsheet would run as a formula gets an apostrophe before it. */
void trop_csv_text(trop_csv *csv, const char *text);

/* Leaves the row's remaining cells empty, and reports any failure to write it. */
trop_status trop_csv_end_row(trop_csv *csv);

#endif
