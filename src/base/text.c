#include "base/text.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400, LONGEST_NAME = 64 };

/* A host program may have chosen a locale with a decimal comma; our text must not follow it. */
static locale_t enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous)
{
    locale_t c_locale = uselocale(previous);
    if (c_locale != previous)
        freelocale(c_locale);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

bool trop_parse_number(const char *text, double *out)
{
    char plain[LONGEST_NUMBER + 1];
    size_t length = 0;
    for (const char *c = text; *c; c++) {
        if (length == LONGEST_NUMBER)
            return false;
        bool groups_digits = *c == '_' && c > text && is_digit(c[-1]) && is_digit(c[1]);
        if (!groups_digits)
            plain[length++] = *c;
    }
    plain[length] = '\0';

    char *end;
    locale_t previous = enter_c_locale();
    *out = strtod(plain, &end);
    leave_c_locale(previous);
    return end != plain && end[strspn(end, " \t\r\n")] == '\0';
}

static trop_numeral shortest_text(double value, bool is_float)
{
    trop_numeral numeral = {"nan"}; /* printf would show its sign, which means nothing. */
    if (isnan(value))
        return numeral;
    locale_t previous = enter_c_locale();
    /* Fewer digits than these always survive the trip, and %g drops the trailing zeros. */
    for (int digits = is_float ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, value);
        double read = is_float ? strtof(numeral.text, NULL) : strtod(numeral.text, NULL);
        if (read == value)
            break;
    }
    leave_c_locale(previous);
    return numeral;
}

trop_numeral trop_float_text(float value)
{
    return shortest_text(value, true);
}

/* Each episode logs four numbers that are whole millionths, which are spelt several times sooner
 * as integers. Within these bounds the text is what %g gives. */
trop_numeral trop_double_text(double value)
{
    double size = fabs(value), millionths = rint(size * 1e6);
    if (!(size < 1e9 && (size == 0 || size >= 1e-4) && millionths / 1e6 == size))
        return shortest_text(value, false);
    trop_numeral numeral;
    long long count = (long long)millionths;
    int length = snprintf(numeral.text, sizeof numeral.text, "%s%lld.%06lld",
                          signbit(value) ? "-" : "", count / 1000000, count % 1000000);
    while (numeral.text[length - 1] == '0')
        length--;
    numeral.text[length - (numeral.text[length - 1] == '.')] = '\0';
    return numeral;
}

int trop_format_list(char *text, size_t capacity, const char *format, va_list args)
{
    locale_t previous = enter_c_locale();
    int length = vsnprintf(text, capacity, format, args);
    leave_c_locale(previous);
    return length;
}

void trop_append(char *text, size_t capacity, const char *format, ...)
{
    size_t used = strlen(text);
    va_list args;
    va_start(args, format);
    trop_format_list(text + used, capacity - used, format, args);
    va_end(args);
}

/* Not by tolower, which in Turkish does not make an i of an I. */
static int fold(char c)
{
    return c == '-' ? '_' : c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool trop_has_ending(const char *text, const char *ending)
{
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && trop_same_name(text + length - tail, ending);
}

bool trop_same_name(const char *a, const char *b)
{
    while (*a && fold(*a) == fold(*b)) {
        a++;
        b++;
    }
    return *a == *b;
}

static int least(int a, int b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, replacements and swaps of neighbours that turn a into b. */
static int edit_distance(const char *a, const char *b)
{
    int rows = (int)strnlen(a, LONGEST_NAME), cols = (int)strnlen(b, LONGEST_NAME);
    int cost[LONGEST_NAME + 1][LONGEST_NAME + 1] = {{0}};
    for (int i = 0; i <= rows; i++) {
        for (int j = 0; j <= cols; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            int best = cost[i - 1][j - 1] + (fold(a[i - 1]) != fold(b[j - 1]));
            best = least(best, 1 + least(cost[i - 1][j], cost[i][j - 1]));
            if (i > 1 && j > 1 && fold(a[i - 1]) == fold(b[j - 2]) &&
                fold(a[i - 2]) == fold(b[j - 1]))
                best = least(best, 1 + cost[i - 2][j - 2]);
            cost[i][j] = best;
        }
    }
    return cost[rows][cols];
}

void trop_suggestion_offer(trop_suggestion *suggestion, const char *known)
{
    int distance = edit_distance(suggestion->given, known);
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = known;
        suggestion->distance = distance;
    }
}

bool trop_suggestion_is_close(const trop_suggestion *suggestion)
{
    return suggestion->nearest && suggestion->distance <= 1 + (int)strlen(suggestion->nearest) / 4;
}
