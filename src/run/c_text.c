#include "run/c_text.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define LETTERS CAPITALS "abcdefghijklmnopqrstuvwxyz"
#define NAME_CHARACTERS LETTERS "0123456789_"

enum { NUMBERS_IN_A_LINE = 6 };

trop_numeral trop_c_float(float value)
{
    if (isinf(value))
        return value < 0 ? (trop_numeral){"-INFINITY"} : (trop_numeral){"INFINITY"};
    trop_numeral literal = trop_float_text(value);
    trop_append(literal.text, sizeof literal.text, "%sf", strpbrk(literal.text, ".e") ? "" : ".0");
    return literal;
}

void trop_c_put_quoted(FILE *out, const char *text)
{
    fputc('"', out);
    /* '?' could start a trigraph. */
    for (const unsigned char *c = (const unsigned char *)text; *c; c++)
        fprintf(out, *c < ' ' || *c > '~' || strchr("\"\\*?", *c) ? "\\x%02x" : "%c", *c);
    fputc('"', out);
}

static void put_numbers(FILE *out, const float *values, int count, size_t step, const char *indent)
{
    for (int i = 0; i < count; i++) {
        if (i > 0)
            fprintf(out, i % NUMBERS_IN_A_LINE ? ", " : ",\n%s", indent);
        fputs(trop_c_float(values[i * step]).text, out);
    }
}

void trop_c_put_vector(FILE *out, const char *name, const float *values, int count)
{
    fprintf(out, "static const float %s[%d] = {%s", name, count,
            count > NUMBERS_IN_A_LINE / 2 ? "\n    " : "");
    put_numbers(out, values, count, 1, "    ");
    fputs("};\n", out);
}

/* Flat, as C does not promise that a pointer may walk from one row of a matrix into the next. */
void trop_c_put_transposed(FILE *out, const char *name, const float *values, int rows, int cols)
{
    fprintf(out, "static const float %s[%d * %d] = {\n", name, rows, cols);
    for (int row = 0; row < rows; row++) {
        fputs("    ", out);
        put_numbers(out, values + row, cols, rows, "        ");
        fputs(",\n", out);
    }
    fputs("};\n", out);
}

trop_c_name trop_c_print(const char *format, ...)
{
    trop_c_name name;
    va_list args;
    va_start(args, format);
    vsnprintf(name.text, sizeof name.text, format, args);
    va_end(args);
    return name;
}

trop_c_name trop_c_capitals(const char *text)
{
    trop_c_name name = {""};
    for (size_t i = 0; text[i] && i + 1 < sizeof name.text; i++) {
        name.text[i] = strchr(NAME_CHARACTERS, text[i]) ? text[i] : '_';
        if (text[i] >= 'a' && text[i] <= 'z')
            name.text[i] = CAPITALS[text[i] - 'a'];
    }
    return name;
}

bool trop_c_is_name(const char *text)
{
    size_t length = strlen(text);
    return strspn(text, LETTERS) > 0 && strspn(text, NAME_CHARACTERS) == length &&
           length < sizeof(trop_c_name);
}
