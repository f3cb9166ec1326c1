#include "format/csv.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "format/file.h"

static void put(trop_csv *csv, const char *text)
{
    trop_log_file_put(&csv->file, text, strlen(text));
}

static void put_cell(trop_csv *csv, const char *text)
{
    put(csv, csv->filled++ > 0 ? "," : "");
    put(csv, text);
}

void trop_csv_double(trop_csv *csv, double value)
{
    put_cell(csv, isnan(value) ? "" : trop_double_text(value).text);
}

void trop_csv_float(trop_csv *csv, float value)
{
    put_cell(csv, isnan(value) ? "" : trop_float_text(value).text);
}

static bool looks_like_formula(const char *text)
{
    char first = text[strspn(text, " \t\r\n")];
    return first && strchr("=+-@", first);
}

/* Other readers' separators, a comment's '#' and spaces at either end are quoted too. */
static bool needs_quotes(const char *text)
{
    return strpbrk(text, "\",;|\t\r\n") || text[0] == '#' || text[0] == ' ' ||
           (text[0] && text[strlen(text) - 1] == ' ');
}

void trop_csv_text(trop_csv *csv, const char *text)
{
    const char *quote = needs_quotes(text) ? "\"" : "";
    put_cell(csv, quote);
    put(csv, looks_like_formula(text) ? "'" : "");
    for (const char *c = text; *c; c++) {
        put(csv, *c == '"' ? "\"" : "");
        trop_log_file_put(&csv->file, c, 1);
    }
    put(csv, quote);
}

trop_status trop_csv_end_row(trop_csv *csv)
{
    while (csv->filled < csv->columns)
        put_cell(csv, "");
    int cells = csv->filled;
    csv->filled = 0;
    put(csv, "\n");
    TROP_TRY(trop_log_file_end_record(&csv->file));
    if (cells > csv->columns)
        return trop_fail(TROP_FAILED, "%s was given a row of %d cells, but has %d columns",
                         csv->file.path, cells, csv->columns);
    return TROP_OK;
}

static void put_comment(trop_csv *csv, const char *comment)
{
    put(csv, "#");
    for (const char *c = comment; *c; c++)
        trop_log_file_put(&csv->file, *c == '\n' || *c == '\r' ? " " : c, 1);
    put(csv, "\n");
}

/* Leaves the file as it is unless `names`, the header's row without its newline, heads it. */
static trop_status keep_whole_rows(trop_log_file *file, trop_bytes old, trop_bytes names)
{
    const char *end = old.data + old.size, *row = old.data;
    if (row < end && *row == '#') {
        row = memchr(row, '\n', old.size);
        row = row ? row + 1 : end;
    }
    if ((size_t)(end - row) <= names.size || memcmp(row, names.data, names.size) != 0 ||
        (row[names.size] != '\n' && row[names.size] != '\r'))
        return trop_fail(TROP_BAD_INPUT, "cannot add to %s: its columns are not %.*s; move it away",
                         file->path, (int)names.size, names.data);

    while (end[-1] != '\n' && end[-1] != '\r')
        end--;
    file->size = file->whole = end - old.data;
    if (ftruncate(file->descriptor, file->size) != 0)
        return trop_fail_on_file(TROP_FAILED, "write", file->path);
    return TROP_OK;
}

static void put_names(trop_csv *csv, const trop_csv_header *header)
{
    for (int i = 0; i < header->count; i++)
        trop_csv_text(csv, header->names[i]);
}

static trop_status start_file(trop_csv *csv, const trop_csv_header *header)
{
    if (header->comment)
        put_comment(csv, header->comment);
    put_names(csv, header);
    TROP_TRY(trop_csv_end_row(csv));
    return trop_log_file_flush(&csv->file);
}

static trop_status continue_file(trop_csv *csv, trop_arena *arena, const trop_csv_header *header)
{
    /* The header's row is spelled into memory, in a buffer that even a name of quotes fits. */
    size_t capacity = 1;
    for (int i = 0; i < header->count; i++)
        capacity += 2 * strlen(header->names[i]) + sizeof "\"'\"";
    trop_csv spelled = {.file = {.buffer = TROP_NEW(arena, char, capacity), .capacity = capacity}};
    if (!spelled.file.buffer)
        return TROP_FAILED;
    put_names(&spelled, header);

    trop_bytes old, names = {spelled.file.buffer, spelled.file.used};
    TROP_TRY(trop_map_file(csv->file.path, &old));
    trop_status status = keep_whole_rows(&csv->file, old, names);
    trop_unmap_file(old);
    return status;
}

trop_status trop_csv_open(trop_csv *csv, trop_arena *arena, const char *path,
                          const trop_csv_header *header)
{
    *csv = (trop_csv){.columns = header->count};
    TROP_TRY(trop_log_file_open(&csv->file, arena, path));
    trop_status status =
        csv->file.size > 0 ? continue_file(csv, arena, header) : start_file(csv, header);
    if (status != TROP_OK)
        trop_log_file_close(&csv->file);
    return status;
}
