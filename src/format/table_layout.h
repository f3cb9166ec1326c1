/* Finds a table's separator, header and first row from the start of its text. */
#ifndef TROP_FORMAT_TABLE_LAYOUT_H
#define TROP_FORMAT_TABLE_LAYOUT_H

#include "format/table_rows.h"

typedef struct {
    char separator;
    int columns;
    trop_place header; /* Its text is empty if there is none. */
    trop_place body;
} trop_layout;

trop_status trop_find_layout(trop_bytes text, trop_layout *layout);

#endif
