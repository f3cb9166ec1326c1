#include "format/table_cell.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#include "base/text.h"

enum { LONGEST_CELL = 380 };

/* A cell on its way to the spelling that C reads. */
typedef struct {
    const char *next;
    char plain[LONGEST_CELL + 1];
    int length;
    int digits, decimals;
    uint64_t mantissa; /* The digits, while they fit. */
    bool has_mark, has_exponent;
} numeral;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool skip(numeral *n, const char *text)
{
    bool is_there = *n->next == *text && strncmp(n->next, text, strlen(text)) == 0;
    n->next += is_there ? strlen(text) : 0;
    return is_there;
}

static int take_digits(numeral *n)
{
    int count = 0;
    for (; is_digit(*n->next); count++) {
        n->mantissa = 10 * n->mantissa + (uint64_t)(*n->next - '0');
        n->plain[n->length++] = *n->next++;
    }
    n->digits += count;
    return count;
}

static void take_sign(numeral *n)
{
    /* Word processors turn a hyphen into a minus sign or an en dash. */
    if (skip(n, "-") || skip(n, "\u2212") || skip(n, "\u2013"))
        n->plain[n->length++] = '-';
    else
        skip(n, "+");
}

static bool skip_group_mark(numeral *n, char decimal_mark)
{
    return skip(n, decimal_mark == '.' ? "," : ".") || skip(n, " ") || skip(n, "'") ||
           skip(n, "_") || skip(n, "\u00A0") || skip(n, "\u202F") || skip(n, "\u2019");
}

static bool scan(numeral *n, const char *cell, char decimal_mark)
{
    n->next = cell;
    n->length = n->digits = n->decimals = 0;
    n->mantissa = 0;
    take_sign(n);
    bool starts_with_zero = *n->next == '0';
    int leading = take_digits(n);
    bool may_group = leading >= 1 && leading <= 3 && !starts_with_zero;
    while (may_group && skip_group_mark(n, decimal_mark))
        if (take_digits(n) != 3)
            return false;
    bool is_grouped = n->digits > leading;

    n->has_mark = *n->next == decimal_mark;
    if (n->has_mark) {
        n->next++;
        n->plain[n->length++] = '.';
        n->decimals = take_digits(n);
    }
    if (n->digits == 0 || (n->has_mark && decimal_mark == ',' && n->decimals == 0))
        return false;

    n->has_exponent = skip(n, "e") || skip(n, "E");
    if (n->has_exponent) {
        n->plain[n->length++] = 'e';
        take_sign(n);
        if (take_digits(n) == 0 || is_grouped)
            return false;
    }
    n->plain[n->length] = '\0';
    return *n->next == '\0';
}

static double value_of(const numeral *n)
{
    /* Up to 15 digits and their power of ten are exact doubles, so one division rounds right. */
    static const double powers[] = {1,   1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    double value = NAN;
    if (n->digits < TROP_COUNT(powers) && !n->has_exponent)
        return (n->plain[0] == '-' ? -1.0 : 1.0) * (double)n->mantissa / powers[n->decimals];
    trop_parse_number(n->plain, &value);
    return value;
}

static bool read_word(const char *cell, double *value)
{
    static const struct {
        const char *word;
        double value;
    } words[] = {{"true", 1},        {"false", 0},           {"nan", NAN},
                 {"-nan", NAN},      {"inf", INFINITY},      {"-inf", -INFINITY},
                 {"+inf", INFINITY}, {"infinity", INFINITY}, {"-infinity", -INFINITY}};
    /* As people type them, and as spreadsheets in other languages save them. */
    static const char *const truths[][2] = {
        {"no", "yes"},           {"falsch", "wahr"}, {"faux", "vrai"},  {"falso", "verdadero"},
        {"falso", "verdadeiro"}, {"falso", "vero"},  {"onwaar", "waar"}};
    for (int i = 0; i < 2 * TROP_COUNT(truths); i++) {
        if (trop_same_name(cell, truths[i / 2][i % 2])) {
            *value = i % 2;
            return true;
        }
    }
    for (int i = 0; i < TROP_COUNT(words); i++) {
        if (trop_same_name(cell, words[i].word)) {
            *value = words[i].value;
            return true;
        }
    }
    return false;
}

trop_spelling trop_cell_number(const char *cell, bool prefer_comma, double *value)
{
    if (strnlen(cell, LONGEST_CELL) == LONGEST_CELL)
        return TROP_NOT_A_NUMBER;
    numeral point, comma;
    bool fits_point = scan(&point, cell, '.');
    /* Only a point before three digits could instead be grouping them. */
    bool is_settled = fits_point && point.has_mark && point.decimals != 3;
    bool fits_comma = !is_settled && scan(&comma, cell, ',');
    if (!fits_point && !fits_comma)
        return read_word(cell, value) ? TROP_ANY_MARK : TROP_NOT_A_NUMBER;

    *value = value_of(fits_comma && (prefer_comma || !fits_point) ? &comma : &point);
    if (fits_point && fits_comma)
        return point.has_mark || comma.has_mark ? TROP_AMBIGUOUS_MARK : TROP_ANY_MARK;
    return fits_point ? TROP_DECIMAL_POINT : TROP_DECIMAL_COMMA;
}
