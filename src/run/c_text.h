/* Writing numbers and users' text into C source. */
#ifndef TROP_RUN_C_TEXT_H
#define TROP_RUN_C_TEXT_H

#include <stdio.h>

#include "base/text.h"

/* A literal that reads back as the same float, or INFINITY with its sign. */
trop_numeral trop_c_float(float value);

/* In double quotes, escaped so that it can neither end a comment nor break its line. */
void trop_c_put_quoted(FILE *out, const char *text);

/* Each defines a static const array. Entry [row][col] is values[col * rows + row]. */
void trop_c_put_vector(FILE *out, const char *name, const float *values, int count);
void trop_c_put_transposed(FILE *out, const char *name, const float *values, int rows, int cols);

typedef struct {
    char text[64];
} trop_c_name;

/* A name or a short expression of our own making. */
trop_c_name trop_c_print(const char *format, ...) TROP_PRINTF(1, 2);

/* The start of a text in capitals, with '_' for all but letters and digits. */
trop_c_name trop_c_capitals(const char *text);

/* Whether it starts with a letter, has only letters, digits and '_', and fits a trop_c_name. */
bool trop_c_is_name(const char *text);

#endif
