/* Numbers as they are spelled in a table's cells. */
#ifndef TROP_FORMAT_TABLE_CELL_H
#define TROP_FORMAT_TABLE_CELL_H

#include <stdbool.h>

/* The decimal mark that a spelling needs. The other mark may group thousands. */
typedef enum {
    TROP_NOT_A_NUMBER,
    TROP_ANY_MARK,      /* 12, TRUE, nan */
    TROP_DECIMAL_POINT, /* 1.5, 1,234.5 */
    TROP_DECIMAL_COMMA, /* 1,5, 1.234,5 */
    TROP_AMBIGUOUS_MARK /* 1.234, 1,234 */
} trop_spelling;

/* `prefer_comma` chooses the reading of an ambiguous cell. */
trop_spelling trop_cell_number(const char *cell, bool prefer_comma, double *value);

#endif
