/* Numbers to and from text in any locale, and help with mistyped names. */
#ifndef TROP_BASE_TEXT_H
#define TROP_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#include "base/status.h"

/* Whether text is one number, spaces around it aside. Takes "1e6", "1_000", "inf" and "nan". */
bool trop_parse_number(const char *text, double *out);

typedef struct {
    char text[32];
} trop_numeral;

/* The shortest text that reads back as the same float, or double. */
trop_numeral trop_float_text(float value);
trop_numeral trop_double_text(double value);

/* vsnprintf, with a decimal point in any locale. */
int trop_format_list(char *text, size_t capacity, const char *format, va_list args)
    TROP_PRINTF(3, 0);

/* Adds to the string in text[capacity], cutting it short if need be. */
void trop_append(char *text, size_t capacity, const char *format, ...) TROP_PRINTF(3, 4);

/* Whether two names are the same but for letter case and '-' against '_'. */
bool trop_same_name(const char *a, const char *b);

/* Whether text ends so, in any letter case. */
bool trop_has_ending(const char *text, const char *ending);

/* Finds the known name nearest to `given`: set that, then offer every known name. */
typedef struct {
    const char *given;
    const char *nearest;
    int distance;
} trop_suggestion;

void trop_suggestion_offer(trop_suggestion *suggestion, const char *known);

/* Whether the nearest name is so near that `given` is probably a slip for it. */
bool trop_suggestion_is_close(const trop_suggestion *suggestion);

#endif
