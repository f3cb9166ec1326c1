#include "quantity.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name;
    quantity size;
} units[] = {{"TB", {0x1p40, BYTES}},     {"GB", {0x1p30, BYTES}},
             {"MB", {0x1p20, BYTES}},     {"kB", {0x1p10, BYTES}},
             {"B", {1, BYTES}},           {"d", {864e8, MICROSECONDS}},
             {"h", {36e8, MICROSECONDS}}, {"min", {6e7, MICROSECONDS}},
             {"s", {1e6, MICROSECONDS}},  {"ms", {1e3, MICROSECONDS}},
             {"us", {1, MICROSECONDS}},   {"", {1, PLAIN}}};

static bool is_word(const char *text, const char *word)
{
    text += strspn(text, " \t");
    size_t length = strlen(word);
    return strncasecmp(text, word, length) == 0 && !text[length + strspn(text + length, " \t")];
}

bool quantity_parse(const char *text, quantity *out)
{
    char *unit;
    double number = strtod(text, &unit);
    if (unit == text)
        number = is_word(text, "") ? NAN : 1;
    for (int i = 0; i < TROP_COUNT(units); i++) {
        if (is_word(unit, units[i].name)) {
            *out = (quantity){number * units[i].size.value, units[i].size.dimension};
            return isfinite(out->value);
        }
    }
    return false;
}

static bool parse_term(const char *text, const machine *m, quantity *out)
{
    if (is_word(text, "memory"))
        *out = (quantity){m->memory, BYTES};
    else if (is_word(text, "cores"))
        *out = (quantity){m->cores};
    else if (is_word(text, "clients"))
        *out = (quantity){m->clients};
    else
        return strpbrk(text, "0123456789") && quantity_parse(text, out);
    return true;
}

bool quantity_evaluate(const char *text, const machine *m, quantity *out)
{
    *out = (quantity){1};
    for (char sign = '*'; sign; sign = *text++) {
        char word[64];
        size_t length = strcspn(text, "*/");
        quantity term;
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        if (length >= sizeof word || !parse_term(word, m, &term))
            return false;
        if (term.dimension != PLAIN && (out->dimension != PLAIN || sign == '/'))
            return false;
        out->value = sign == '*' ? out->value * term.value : out->value / term.value;
        out->dimension = term.dimension != PLAIN ? term.dimension : out->dimension;
        text += length;
    }
    if (out->dimension == BYTES && out->value > 10 * 0x1p20) /* Shares of memory are ragged. */
        out->value = floor(out->value / 0x1p20) * 0x1p20;
    return isfinite(out->value);
}

quantity quantity_round(quantity q)
{
    int i = 0;
    while (*units[i].name &&
           (units[i].size.dimension != q.dimension || fabs(q.value) < 10 * units[i].size.value))
        i++;
    trop_numeral digits;
    snprintf(digits.text, sizeof digits.text, "%.1e", q.value / units[i].size.value);
    return (quantity){strtod(digits.text, NULL) * units[i].size.value, q.dimension};
}

trop_numeral quantity_text(quantity q)
{
    int i = 0;
    for (; *units[i].name; i++) {
        double size = units[i].size.value;
        if (q.value && units[i].size.dimension == q.dimension &&
            (size == 1 || fmod(q.value, size) == 0))
            break;
    }
    trop_numeral out;
    snprintf(out.text, sizeof out.text, "%.15g%s", q.value / units[i].size.value, units[i].name);
    return out;
}
