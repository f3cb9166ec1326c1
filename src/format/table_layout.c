/* In doubt a row counts as data, so that it is read or reported, and never silently dropped. */
#include "format/table_layout.h"

#include <string.h>

#include "base/text.h"
#include "format/table_cell.h"

enum { SAMPLE_ROWS = 100, SAMPLE_BYTES = 1 << 20, FEWEST_SAMPLE_ROWS = 8 };

/* What kinds of cells a row has. */
typedef struct {
    trop_place start, next;
    trop_bytes comment;
    int count, width;
    int numbers, fractions, words;
    size_t number_bytes;
    bool hides_separator; /* A cell that is not a number has a comma or the like in it. */
    bool starts_with_number, has_blank_corner, counts_from_zero;
} row_shape;

typedef struct {
    char separator;
    row_shape rows[SAMPLE_ROWS];
    int count;
    row_shape typical; /* The commonest among rows with numbers. Zero if there are none. */
} sample;

/* Whether the cell could name a column: "n/a" stands in for a number, and "1.2.3" is a slip. */
static bool is_word(const char *cell)
{
    static const char *const gaps[] = {"na", "n/a", "null", "none"};
    for (int i = 0; i < TROP_COUNT(gaps); i++)
        if (trop_same_name(cell, gaps[i]))
            return false;
    return cell[0] != '#' && cell[strspn(cell, "0123456789.,:/+-? ")] != '\0';
}

static row_shape shape_of(const trop_rows *rows)
{
    row_shape shape = {rows->start,          rows->next,           rows->comment,
                       .count = rows->count, .width = rows->width, .counts_from_zero = true};
    shape.has_blank_corner = trop_rows_cell(rows, 0)[0] == '\0';
    for (int i = 0; i < rows->width; i++) {
        const char *cell = trop_rows_cell(rows, i);
        double value = -1;
        trop_spelling spelling = trop_cell_number(cell, false, &value);
        if (spelling == TROP_NOT_A_NUMBER) {
            shape.words += is_word(cell);
            shape.hides_separator |= strpbrk(cell, ",;|\t") != NULL;
        } else {
            shape.numbers++;
            shape.starts_with_number |= i == 0;
            shape.fractions += spelling != TROP_ANY_MARK;
            shape.number_bytes += strlen(cell);
        }
        shape.counts_from_zero &= value == i - shape.has_blank_corner;
    }
    shape.counts_from_zero &= shape.fractions == 0;
    return shape;
}

static row_shape find_typical(const sample *s)
{
    row_shape typical = {0};
    int most_alike = 0;
    for (const row_shape *row = s->rows; row < s->rows + s->count; row++) {
        int alike = 0;
        for (const row_shape *other = s->rows; other < s->rows + s->count; other++)
            alike += other->numbers > 0 && other->width == row->width && other->words == row->words;
        if (row->numbers > 0 &&
            (alike > most_alike || (alike == most_alike && row->words < typical.words))) {
            typical = *row;
            most_alike = alike;
        }
    }
    return typical;
}

static trop_status take_sample(sample *s, trop_place start, char separator)
{
    *s = (sample){.separator = separator};
    trop_rows rows;
    trop_rows_begin(&rows, start, separator);
    while (s->count < SAMPLE_ROWS && trop_rows_next(&rows)) {
        s->rows[s->count++] = shape_of(&rows);
        if (s->count >= FEWEST_SAMPLE_ROWS && rows.next.text.data - start.text.data > SAMPLE_BYTES)
            break;
    }
    s->typical = find_typical(s);
    return trop_rows_end(&rows);
}

/* The right separator turns the most text into numbers; failing that, it makes the most cells. */
static double score(const sample *s)
{
    double number_bytes = 0, separators = 0;
    for (const row_shape *row = s->rows; row < s->rows + s->count; row++) {
        bool is_credible = s->typical.count > 1 && !(s->separator == ' ' && row->hides_separator);
        number_bytes += is_credible ? (double)row->number_bytes : 0;
        separators += s->separator == ' ' || s->typical.count == 1 ? 0 : row->count - 1;
    }
    return number_bytes > 0 ? number_bytes : separators / (separators + 1);
}

static trop_status find_separator(trop_place *start, char *separator)
{
    /* Excel reads a first line such as "sep=;". */
    trop_place second = *start;
    trop_bytes first = trop_take_line(&second);
    if (first.size >= strlen("sep=;") && memcmp(first.data, "sep=", strlen("sep=")) == 0) {
        *separator = first.data[strlen("sep=")];
        *start = second;
        return TROP_OK;
    }
    *separator = ',';
    double best = 0;
    for (const char *candidate = ",;\t| "; *candidate; candidate++) {
        sample s;
        if (take_sample(&s, *start, *candidate) == TROP_FAILED)
            return TROP_FAILED;
        if (score(&s) > best) {
            best = score(&s);
            *separator = *candidate;
        }
    }
    return TROP_OK;
}

/* pandas heads unnamed columns ",0,1,2", with a blank above its index. */
static bool is_numbered_header(const row_shape *row)
{
    return row->counts_from_zero && row->has_blank_corner && row->width > 2;
}

static bool is_plainly_data(const sample *s, const row_shape *row)
{
    return row->numbers > 0 && row->words <= s->typical.words && !is_numbered_header(row) &&
           (row->words == 0 || row->width >= s->typical.width);
}

static bool is_names(const row_shape *row)
{
    return row->words > row->numbers || is_numbered_header(row);
}

static bool fits(const sample *s, const row_shape *row)
{
    return row->width >= s->typical.width && row->width <= s->typical.count;
}

/* Among the rows above `data`. NULL if there is none. */
static const row_shape *find_header(const sample *s, const row_shape *data)
{
    /* With one column, or spaces between columns, any title has the shape of a header. */
    bool is_distinct = s->separator != ' ' && s->typical.width > 1;
    const row_shape *header = NULL;
    bool is_under_header = false;
    for (const row_shape *row = s->rows; row < data; row++) {
        is_under_header = is_under_header && row[-1].next.line == row->start.line;
        if (is_names(row) && fits(s, row) && !is_under_header && !(header && row->numbers > 0)) {
            header = row;
            is_under_header = is_distinct;
        }
    }
    if (header || data == s->rows || s->separator == ' ')
        return header;
    /* Names right above the data are its header even if their count is wrong, which is reported. */
    const row_shape *above = data - 1;
    return is_names(above) && above->width > 1 && above->next.line == data->start.line ? above
                                                                                       : NULL;
}

static bool is_title(const sample *s, const row_shape *row)
{
    return row->words > 0 && !row->starts_with_number &&
           (row->width < s->typical.width || row->words > row->numbers);
}

/* numpy.savetxt writes its header as a comment. */
static trop_status find_commented_header(const row_shape *first, trop_layout *layout)
{
    trop_place comment = {first->comment, first->start.line - 1};
    sample s;
    if (take_sample(&s, comment, layout->separator) == TROP_FAILED)
        return TROP_FAILED;
    if (s.count == 1 && s.rows[0].width == layout->columns && s.rows[0].words == layout->columns)
        layout->header = comment;
    return TROP_OK;
}

/* Without its index, the header that pandas writes is "0,1,2", which could as well be data. */
static trop_status check_first_row(const sample *s, const row_shape *first)
{
    const row_shape *end = s->rows + s->count;
    bool stands_out = first->counts_from_zero && first->width > 2 && first + 1 < end;
    for (const row_shape *row = first + 1; row < end; row++)
        stands_out &= 2 * row->fractions > row->width;
    if (stands_out)
        return trop_fail(
            TROP_BAD_INPUT,
            "line %lld (0, 1, 2...) could be a header or data; give the columns names, "
            "or write its 0 as 0.0",
            (long long)first->start.line);
    return TROP_OK;
}

static const row_shape *first_widest(const sample *s)
{
    const row_shape *widest = s->rows;
    for (const row_shape *row = s->rows; row < s->rows + s->count; row++)
        widest = row->width > widest->width ? row : widest;
    return widest;
}

trop_status trop_find_layout(trop_bytes text, trop_layout *layout)
{
    *layout = (trop_layout){0};
    trop_place start = {text, 1};
    TROP_TRY(find_separator(&start, &layout->separator));
    sample s;
    TROP_TRY(take_sample(&s, start, layout->separator));
    if (s.count == 0)
        return trop_fail(TROP_BAD_INPUT, "there are no rows");

    const row_shape *data = s.rows, *end = s.rows + s.count;
    while (data < end && !is_plainly_data(&s, data))
        data++;
    const row_shape *header = data < end ? find_header(&s, data) : first_widest(&s);
    if (header && is_names(header)) {
        *layout = (trop_layout){s.separator, header->width, header->start, header->next};
        return TROP_OK;
    }
    const row_shape *first = s.rows;
    while (first < data && first + 1 < end && is_title(&s, first))
        first++;
    layout->columns = s.typical.width > 0 ? s.typical.width : first->width;
    layout->body = first->start;
    TROP_TRY(check_first_row(&s, first));
    return layout->columns > 1 ? find_commented_header(first, layout) : TROP_OK;
}
