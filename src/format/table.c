#include "format/table.h"

#include <iconv.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "base/maths.h"
#include "base/text.h"
#include "format/json.h"
#include "format/spool.h"
#include "format/table_cell.h"
#include "format/table_layout.h"

/* The text is parsed again for each query, so that a table needs no memory of its own. */
struct trop_table_source {
    trop_spool text; /* Only `mapped`, for a file. Empty if the text is in the arena. */
    trop_layout layout;
};

static bool starts_with(trop_bytes text, const char *start)
{
    return text.size >= strlen(start) && memcmp(text.data, start, strlen(start)) == 0;
}

static trop_status decode_utf16(trop_arena *arena, trop_bytes *text)
{
    size_t left = text->size, room = text->size / 2 * 3;
    char *from = (char *)text->data, *decoded = TROP_NEW(arena, char, room), *to = decoded;
    if (!decoded)
        return TROP_FAILED;
    iconv_t decoder = iconv_open("UTF-8", "UTF-16");
    bool is_open = (intptr_t)decoder != -1;
    bool is_decoded = is_open && iconv(decoder, &from, &left, &to, &room) != (size_t)-1;
    if (is_open)
        iconv_close(decoder);
    if (!is_decoded)
        return trop_fail(TROP_BAD_INPUT, "its UTF-16 cannot be decoded; save it as UTF-8");
    *text = (trop_bytes){decoded, (size_t)(to - decoded)};
    return TROP_OK;
}

/* Calls visit on each row of the body, and lets go of the file's pages behind it. */
typedef trop_status row_visitor(const trop_rows *row, void *context);

static trop_status visit_rows(const trop_table *table, row_visitor *visit, void *context)
{
    const struct trop_table_source *source = table->source;
    trop_rows rows;
    trop_rows_begin(&rows, source->layout.body, source->layout.separator);
    trop_bytes passed = {source->layout.body.text.data, 0};
    while (trop_rows_next(&rows)) {
        rows.status = visit(&rows, context);
        passed.size = (size_t)(rows.next.text.data - passed.data);
        if (source->text.mapped.size > 0 && passed.size > 1 << 22) {
            trop_release_pages(passed);
            passed.data += passed.size;
        }
    }
    return trop_rows_end(&rows);
}

static trop_status count_row(const trop_rows *row, void *context)
{
    trop_table *table = context;
    table->rows++;
    if (row->count >= table->columns && row->width <= table->columns)
        return TROP_OK;
    if (strcmp(trop_rows_cell(row, 0), "```") == 0)
        return trop_fail(TROP_BAD_INPUT, "line %lld is Markdown's ```; remove it",
                         (long long)row->start.line);
    bool is_long = row->width > table->columns;
    int cells = is_long ? row->width : row->count;
    return trop_fail(
        TROP_BAD_INPUT, "line %lld has %d cell%s, but %s %d%s", (long long)row->start.line, cells,
        cells == 1 ? "" : "s", table->names ? "the header has" : "other rows have", table->columns,
        is_long && row->separator == ',' ? "; a cell with a comma in it needs quotes" : "");
}

static trop_status read_names(trop_table *table, const trop_layout *layout)
{
    const char **names = TROP_NEW(&table->arena, const char *, table->columns);
    TROP_TRY(table->arena.status);
    trop_rows rows;
    trop_rows_begin(&rows, layout->header, layout->separator);
    if (trop_rows_next(&rows))
        for (int i = 0; i < table->columns; i++)
            names[i] = trop_arena_print(&table->arena, "%s", trop_rows_cell(&rows, i));
    table->names = names;
    TROP_TRY(trop_rows_end(&rows));
    return table->arena.status;
}

static trop_status read_text(trop_table *table, trop_bytes text)
{
    struct trop_table_source *source = table->source;
    if (starts_with(text, "PK\3\4") || starts_with(text, "\x1F\x8B"))
        return trop_fail(TROP_BAD_INPUT, "it is a workbook or an archive; save it as plain CSV");
    if (starts_with(text, "\xFF\xFE") || starts_with(text, "\xFE\xFF")) {
        TROP_TRY(decode_utf16(&table->arena, &text));
        trop_spool_free(&source->text);
    }
    if (starts_with(text, "\uFEFF"))
        text = (trop_bytes){text.data + strlen("\uFEFF"), text.size - strlen("\uFEFF")};
    trop_place top = {text, 1};
    if (starts_with(text, "sep="))
        trop_take_line(&top);
    if (starts_with(top.text, "#")) {
        trop_bytes line = trop_take_line(&top);
        int length = (int)TROP_MIN(line.size - 1, (size_t)TROP_LONGEST_ROW);
        table->comment = trop_arena_print(&table->arena, "%.*s", length, line.data + 1);
        TROP_TRY(table->arena.status);
    }

    TROP_TRY(trop_find_layout(text, &source->layout));
    table->columns = source->layout.columns;
    if (source->layout.header.text.size > 0)
        TROP_TRY(read_names(table, &source->layout));
    return visit_rows(table, count_row, table);
}

static trop_status add_path(const trop_table *table, trop_status status)
{
    return status == TROP_OK ? status : trop_fail(status, "%s: %s", table->path, trop_last_error());
}

static trop_status read_table(trop_table *table, const char *path)
{
    table->path = trop_arena_print(&table->arena, "%s", path);
    table->source = TROP_NEW(&table->arena, struct trop_table_source, 1);
    TROP_TRY(table->arena.status);
    trop_spool *text = &table->source->text;
    struct stat info;
    TROP_TRY(stat(path, &info) == 0 && S_ISREG(info.st_mode)
                 ? trop_map_file(path, &text->mapped)
                 : trop_spool_pipe(text, path, TROP_LONGEST_PIPE));
    return add_path(table, read_text(table, text->mapped));
}

trop_status trop_table_open(trop_table *table, const char *path)
{
    *table = (trop_table){0};
    trop_status status = read_table(table, path);
    if (status != TROP_OK)
        trop_table_close(table);
    return status;
}

void trop_table_close(trop_table *table)
{
    if (table->source)
        trop_spool_free(&table->source->text);
    trop_arena_free(&table->arena);
    *table = (trop_table){0};
}

/* The next character that counts in a name, in lower case; NUL at its end. */
static int next_letter(const char **name)
{
    while (**name && (strchr(" \t\n-_", **name) || strncmp(*name, "\u00A0", 2) == 0))
        *name += **name == '\xC2' ? 2 : 1;
    int letter = **name ? (unsigned char)*(*name)++ : 0;
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool trop_same_heading(const char *a, const char *b)
{
    for (int letter; (letter = next_letter(&a)) == next_letter(&b);)
        if (letter == 0)
            return true;
    return false;
}

/* Of the name without a unit in brackets, and without the point that ends an abbreviation. */
static size_t bare_length(const char *name, bool *has_unit)
{
    const char *unit = NULL;
    for (const char *c = name; *c; c++)
        unit = c[0] == ' ' && (c[1] == '(' || c[1] == '[') ? c : unit;
    size_t length = strlen(name);
    /* "goal [2]" has none. */
    *has_unit = unit && strchr(")]", name[length - 1]) &&
                !strchr(")]", unit[2 + strspn(unit + 2, "0123456789")]);
    length = *has_unit ? (size_t)(unit - name) : length;
    return length - (length > 0 && name[length - 1] == '.');
}

/* One of them may leave out its unit. Two units that differ make two names. */
static bool is_same_but_for_unit(const char *a, const char *b)
{
    char bare[2][200];
    bool has_unit[2];
    size_t lengths[] = {bare_length(a, &has_unit[0]), bare_length(b, &has_unit[1])};
    if ((has_unit[0] && has_unit[1]) || TROP_MAX(lengths[0], lengths[1]) >= sizeof *bare)
        return false;
    for (int i = 0; i < 2; i++) {
        memcpy(bare[i], i ? b : a, lengths[i]);
        bare[i][lengths[i]] = '\0';
    }
    return trop_same_heading(bare[0], bare[1]);
}

static int find_from(const trop_table *table, const char *name, int first)
{
    for (int column = first; table->names && column < table->columns; column++)
        if (trop_same_heading(table->names[column], name))
            return column;
    return -1;
}

int trop_table_find(const trop_table *table, const char *name)
{
    int exact = find_from(table, name, 0), alike = -1, count = 0;
    if (exact >= 0)
        return exact;
    for (int column = 0; table->names && column < table->columns; column++) {
        if (is_same_but_for_unit(table->names[column], name)) {
            alike = column;
            count++;
        }
    }
    return count == 1 ? alike : -1;
}

trop_status trop_table_require(const trop_table *table, const char *name, int *column)
{
    if (!table->names)
        return trop_fail(TROP_BAD_INPUT, "%s has no header; add a row that names the column \"%s\"",
                         table->path, name);
    *column = trop_table_find(table, name);
    if (*column < 0) {
        char known[600] = "";
        for (int i = 0; i < table->columns; i++)
            trop_append(known, sizeof known, "%s\"%s\"", i > 0 ? ", " : "", table->names[i]);
        bool is_cut = strlen(known) + 1 == sizeof known, is_utf8;
        TROP_TRY(trop_check_is_utf8(known, &is_utf8));
        const char *ending =
            is_utf8 ? "" : "; its header is not UTF-8, so save it as \"CSV UTF-8\"";
        return trop_fail(TROP_BAD_INPUT, "%s has no column \"%s\"; it has %s%s", table->path, name,
                         known, is_cut ? "..." : ending);
    }
    int twin = find_from(table, name, *column + 1);
    if (twin >= 0)
        return trop_fail(TROP_BAD_INPUT, "%s: columns %d and %d are both \"%s\"; rename one",
                         table->path, *column + 1, twin + 1, name);
    return TROP_OK;
}

typedef struct {
    const trop_table *table;
    const trop_table_query *query;
    bool is_scouting, prefer_comma;
    int64_t row;
    /* Where "1.234" and "1,234" first stand, or empty; and "1.5" and "1,5". */
    char unsure_point[300], unsure_comma[300], sure_point[300], sure_comma[300];
} number_pass;

trop_cell_name trop_table_name_cell(const trop_table *table, int64_t line, int column)
{
    trop_cell_name name = {""};
    trop_append(name.text, sizeof name.text, "line %lld, column %d", (long long)line, column + 1);
    if (table->names && table->names[column][0])
        trop_append(name.text, sizeof name.text, " (%.100s)", table->names[column]);
    return name;
}

static char *first_sighting(number_pass *pass, trop_spelling spelling, const char *cell)
{
    if (spelling == TROP_AMBIGUOUS_MARK)
        return strchr(cell, ',') ? pass->unsure_comma : pass->unsure_point;
    if (spelling == TROP_DECIMAL_COMMA)
        return pass->sure_comma;
    return spelling == TROP_DECIMAL_POINT ? pass->sure_point : NULL;
}

static trop_status read_cell(number_pass *pass, const trop_rows *row, int column, double *value)
{
    const char *cell = trop_rows_cell(row, column), *fault = NULL;
    *value = NAN;
    if (!cell[0] && pass->query->allow_gaps)
        return TROP_OK;
    if (!cell[0])
        return trop_fail(TROP_BAD_INPUT, "%s is empty, but needs a number",
                         trop_table_name_cell(pass->table, row->start.line, column).text);

    trop_spelling spelling = trop_cell_number(cell, pass->prefer_comma, value);
    if (spelling == TROP_NOT_A_NUMBER && cell[0] == '[')
        fault = "a list; give each number a column of its own";
    else if (spelling == TROP_NOT_A_NUMBER)
        fault = pass->row ? "not a number" : "not a number; if that row holds units, remove it";
    else if (!isfinite(*value) && !pass->query->allow_gaps)
        fault = "not a finite number";
    else if (pass->query->dtype == TROP_F32 && isfinite(*value) && isinf((float)*value))
        fault = "too large for a 32-bit float";
    if (fault)
        return trop_fail(TROP_BAD_INPUT, "%s is \"%.60s\", which is %s",
                         trop_table_name_cell(pass->table, row->start.line, column).text, cell,
                         fault);
    char *first = first_sighting(pass, spelling, cell);
    if (first && !first[0])
        trop_append(first, sizeof pass->sure_point, "%s is \"%s\"",
                    trop_table_name_cell(pass->table, row->start.line, column).text, cell);
    return TROP_OK;
}

static trop_status read_row(const trop_rows *row, void *context)
{
    number_pass *pass = context;
    const trop_table_query *query = pass->query;
    if (pass->row == pass->table->rows || row->count < pass->table->columns)
        return trop_fail(TROP_BAD_INPUT, "it changed while it was being read");
    int64_t first = query->on_row ? 0 : pass->row * query->count;
    for (int i = 0; i < query->count; i++) {
        double value;
        TROP_TRY(read_cell(pass, row, query->columns ? query->columns[i] : i, &value));
        if (query->dtype == TROP_F32)
            ((float *)query->values)[first + i] = (float)value;
        else
            ((double *)query->values)[first + i] = value;
    }
    if (query->lines)
        query->lines[pass->row] = row->start.line;
    pass->row++;
    if (!query->on_row || pass->is_scouting)
        return TROP_OK;
    return query->on_row(query->context, row->start.line,
                         query->label_column ? trop_rows_cell(row, *query->label_column) : NULL);
}

/* Reads on until a number shows which decimal mark the file has, and then stops the pass. */
static trop_status scout_row(const trop_rows *row, void *context)
{
    number_pass *pass = context;
    TROP_TRY(read_row(row, pass));
    return pass->sure_point[0] || pass->sure_comma[0] ? TROP_INTERRUPTED : TROP_OK;
}

/* "1,234" and "1.234" follow the other numbers. Where those show no decimal mark, "1.234" has a
 * decimal point, except between semicolons, which go with decimal commas. */
static trop_status check_marks(const number_pass *pass)
{
    bool points = pass->sure_point[0], commas = pass->sure_comma[0];
    const char *unsure = pass->unsure_comma[0] ? pass->unsure_comma : pass->unsure_point;
    if (!unsure[0] || points != commas)
        return TROP_OK;
    if (!commas && !pass->unsure_comma[0] && pass->table->source->layout.separator != ';')
        return TROP_OK;
    if (commas)
        return trop_fail(TROP_BAD_INPUT,
                         "%s, but %s; write one decimal mark throughout, since %s, which is then "
                         "ambiguous",
                         pass->sure_point, pass->sure_comma, unsure);
    return trop_fail(TROP_BAD_INPUT,
                     "%s, which is ambiguous: its mark could be a decimal one or group thousands; "
                     "write a fourth decimal, or leave out the mark",
                     unsure);
}

static trop_status read_numbers(const trop_table *table, const trop_table_query *query)
{
    number_pass pass = {table, query, .is_scouting = true};
    trop_status status = visit_rows(table, scout_row, &pass);
    if (status != TROP_INTERRUPTED) {
        TROP_TRY(status);
        TROP_TRY(check_marks(&pass));
    }
    pass = (number_pass){table, query, .prefer_comma = pass.sure_comma[0]};
    TROP_TRY(visit_rows(table, read_row, &pass));
    return check_marks(&pass);
}

trop_status trop_table_numbers(const trop_table *table, const trop_table_query *query)
{
    for (int i = 0; i < query->count; i++) {
        int column = query->columns ? query->columns[i] : i;
        if (column < 0 || column >= table->columns)
            return trop_fail(TROP_BAD_INPUT, "%s has %d columns, but column %d is needed",
                             table->path, table->columns, column + 1);
    }
    return add_path(table, read_numbers(table, query));
}
