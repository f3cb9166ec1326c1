/* A terminal breaks a long line in mid-word, so prose is broken for it at spaces. */
#include <string.h>
#include <sys/ioctl.h>

#include "cli/command.h"

enum { LONGEST_TEXT = 1 << 15 };

static int characters_in(const char *text, size_t bytes)
{
    int count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += (text[i] & 0xC0) != 0x80;
    return count;
}

/* A line's later parts stand under its last column of text, as in a table. */
static int hanging_indent(const char *line, size_t length, int columns)
{
    int indent = 0;
    for (int i = 2; (size_t)i < length && i <= columns / 2; i++)
        if (line[i - 2] == ' ' && line[i - 1] == ' ' && line[i] != ' ')
            indent = i;
    return indent;
}

static void put_line(FILE *out, const char *line, size_t length, int columns)
{
    int indent = hanging_indent(line, length, columns), column = 0;
    for (const char *at = line; at < line + length;) {
        size_t gap = strspn(at, " "), word = strcspn(at + gap, " \n");
        if (column > indent && column + characters_in(at, gap + word) > columns) {
            fprintf(out, "\n%*s", indent, "");
            column = indent;
            at += gap;
            gap = 0;
        }
        fwrite(at, 1, gap + word, out);
        column += characters_in(at, gap + word);
        at += gap + word;
    }
}

static void put_text(FILE *out, const char *text)
{
    struct winsize size = {0};
    ioctl(fileno(out), TIOCGWINSZ, &size);
    if (size.ws_col == 0) {
        fputs(text, out);
        return;
    }
    for (const char *line = text; *line;) {
        size_t length = strcspn(line, "\n");
        put_line(out, line, length, size.ws_col);
        line += length;
        if (*line)
            fputc(*line++, out);
    }
}

void trop_print(FILE *out, const char *format, ...)
{
    char text[LONGEST_TEXT];
    va_list values;
    va_start(values, format);
    trop_format_list(text, sizeof text, format, values);
    va_end(values);
    put_text(out, text);
}

trop_numeral trop_short_count(double count)
{
    trop_numeral numeral = {""};
    double unit = count >= 999500 ? 1e6 : count >= 9995 ? 1e3 : 1, scaled = count / unit;
    int decimals = unit == 1 || scaled >= 99.95 ? 0 : scaled >= 9.995 ? 1 : 2;
    trop_append(numeral.text, sizeof numeral.text, "%.*f%s", decimals, scaled,
                unit == 1e6   ? "M"
                : unit == 1e3 ? "k"
                              : "");
    return numeral;
}
