#include "format/table_rows.h"

#include <string.h>

#include "base/maths.h"
#include "format/table.h"

trop_bytes trop_take_line(trop_place *place)
{
    const char *start = place->text.data, *end = start + place->text.size, *c = start;
    const char *enough = start + TROP_MIN(place->text.size, (size_t)TROP_LONGEST_ROW + 1);
    while (c < enough && *c != '\n' && *c != '\r')
        c++;
    trop_bytes line = {start, (size_t)(c - start)};
    c += c < end && *c == '\r';
    c += c < end && *c == '\n';
    *place = (trop_place){{c, (size_t)(end - c)}, place->line + 1};
    return line;
}

/* "#N/A", "#DIV/0!" and "#12" begin rows of data, which must not vanish as comments. */
static bool is_comment(trop_bytes line)
{
    static const char *const errors[] = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!"};
    if (line.size == 0 || line.size > TROP_LONGEST_ROW || line.data[0] != '#')
        return false;
    for (int i = 0; i < TROP_COUNT(errors); i++)
        if (line.size >= strlen(errors[i]) && memcmp(line.data, errors[i], strlen(errors[i])) == 0)
            return false;
    return line.size == 1 || line.data[1] < '0' || line.data[1] > '9';
}

/* Returns the block, with room for `needed` bytes unless that set the status. */
static void *reserve(trop_rows *rows, void *block, size_t *capacity, size_t needed)
{
    if (needed <= *capacity)
        return block;
    void *larger = realloc(block, 2 * needed);
    if (!larger) {
        rows->status = trop_fail(TROP_FAILED, "out of memory");
        return block;
    }
    *capacity = 2 * needed;
    return larger;
}

/* Bytes of a space or a no-break space at the start of text, or 0. */
static size_t space_at(const char *text, size_t size)
{
    if (size >= 1 && (text[0] == ' ' || text[0] == '\t'))
        return 1;
    return size >= 2 && text[0] == '\xC2' && text[1] == '\xA0' ? 2 : 0;
}

static trop_bytes trimmed(const char *text, size_t size)
{
    for (size_t space; (space = space_at(text, size)) > 0; size -= space)
        text += space;
    while (size > 0) {
        if (space_at(text + size - 1, 1))
            size--;
        else if (size >= 2 && space_at(text + size - 2, 2) == 2)
            size -= 2;
        else
            break;
    }
    return (trop_bytes){text, size};
}

static void add_cell(void *bytes, size_t size, void *context)
{
    trop_rows *rows = context;
    trop_bytes cell = trimmed(size > 0 ? bytes : "", size);
    if (rows->status != TROP_OK || (cell.size == 0 && rows->separator == ' '))
        return;
    if (rows->count == TROP_MOST_COLUMNS)
        rows->status = trop_fail(TROP_BAD_INPUT, "line %lld has more than %d columns",
                                 (long long)rows->start.line, TROP_MOST_COLUMNS);
    rows->cells = reserve(rows, rows->cells, &rows->cells_capacity, rows->used + cell.size + 1);
    rows->offsets = reserve(rows, rows->offsets, &rows->offsets_capacity,
                            ((size_t)rows->count + 1) * sizeof *rows->offsets);
    if (rows->status != TROP_OK)
        return;
    rows->offsets[rows->count++] = rows->used;
    memcpy(rows->cells + rows->used, cell.data, cell.size);
    rows->used += cell.size;
    rows->cells[rows->used++] = '\0';
    if (cell.size > 0)
        rows->width = rows->count;
}

static void end_row(int terminator, void *context)
{
    (void)terminator;
    ((trop_rows *)context)->has_ended = true;
}

void trop_rows_begin(trop_rows *rows, trop_place place, char separator)
{
    *rows = (trop_rows){.next = place, .separator = separator};
    csv_init(&rows->parser, CSV_REPALL_NL);
    csv_set_delim(&rows->parser, (unsigned char)separator);
    csv_set_blk_size(&rows->parser, 1 << 16);
}

/* A row without quotes, which libcsv would take several times as long over. */
static trop_status split_line(trop_rows *rows, trop_bytes line)
{
    const char *cell = line.data, *end = line.data + line.size;
    for (const char *mark; (mark = memchr(cell, rows->separator, end - cell)); cell = mark + 1)
        add_cell((char *)cell, mark - cell, rows);
    add_cell((char *)cell, end - cell, rows);
    rows->has_ended = true;
    return rows->status;
}

static trop_status parse_line(trop_rows *rows, trop_bytes line)
{
    if (line.data + line.size - rows->start.text.data > TROP_LONGEST_ROW)
        return trop_fail(TROP_BAD_INPUT,
                         "the row at line %lld is longer than %d bytes; is a quote "
                         "left open?",
                         (long long)rows->start.line, TROP_LONGEST_ROW);
    if (memchr(line.data, '\0', line.size))
        return trop_fail(TROP_BAD_INPUT, "line %lld is not text; save the file as CSV in UTF-8",
                         (long long)rows->next.line - 1);
    if (line.data == rows->start.text.data && !memchr(line.data, '"', line.size))
        return split_line(rows, line);
    if (csv_parse(&rows->parser, line.data, line.size, add_cell, end_row, rows) != line.size ||
        csv_parse(&rows->parser, "\n", 1, add_cell, end_row, rows) != 1)
        return trop_fail(TROP_FAILED, "%s", csv_strerror(csv_error(&rows->parser)));
    return rows->status;
}

/* A quoted cell may run on over more lines. */
static trop_status parse_row(trop_rows *rows, trop_bytes first_line)
{
    rows->has_ended = false;
    TROP_TRY(parse_line(rows, first_line));
    while (!rows->has_ended) {
        if (rows->next.text.size == 0)
            return trop_fail(TROP_BAD_INPUT, "a quote on line %lld is never closed",
                             (long long)rows->start.line);
        TROP_TRY(parse_line(rows, trop_take_line(&rows->next)));
    }
    return TROP_OK;
}

bool trop_rows_next(trop_rows *rows)
{
    rows->comment = (trop_bytes){0};
    rows->width = 0;
    while (rows->width == 0 && rows->next.text.size > 0 && rows->status == TROP_OK) {
        rows->start = rows->next;
        rows->count = 0;
        rows->used = 0;
        trop_bytes line = trop_take_line(&rows->next);
        if (is_comment(line))
            rows->comment = (trop_bytes){line.data + 1, line.size - 1};
        else
            rows->status = parse_row(rows, line);
    }
    return rows->width > 0 && rows->status == TROP_OK;
}

trop_status trop_rows_end(trop_rows *rows)
{
    csv_free(&rows->parser);
    free(rows->cells);
    free(rows->offsets);
    return rows->status;
}
