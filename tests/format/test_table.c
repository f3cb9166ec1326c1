#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "base/text.h"
#include "format/helpers.h"
#include "format/table.h"
#include "format/table_cell.h"

static char shown[400];

/* Shows the table as "1 2/3 4/": all its columns, or those named by the letters of `names`. */
static trop_status show_open_table(const trop_table *table, const char *names)
{
    int columns[8], count = names ? (int)strlen(names) : table->columns;
    for (int i = 0; names && i < count; i++)
        TROP_TRY(trop_table_require(table, (char[]){names[i], '\0'}, &columns[i]));
    double values[32];
    assert_true(table->rows * count <= TROP_COUNT(values));
    trop_table_query query = {names ? columns : NULL, count, TROP_F64, .values = values};
    TROP_TRY(trop_table_numbers(table, &query));
    for (int i = 0; i < table->rows * count; i++)
        trop_append(shown, sizeof shown, "%s%c", trop_double_text(values[i]).text,
                    (i + 1) % count ? ' ' : '/');
    return TROP_OK;
}

static trop_status show(const char *path, const char *names)
{
    shown[0] = '\0';
    trop_table table;
    TROP_TRY(trop_table_open(&table, path));
    trop_status status = show_open_table(&table, names);
    trop_table_close(&table);
    return status;
}

static void expect(const char *text, const char *names, const char *expected)
{
    trop_status status = show(scratch_file("t.csv", text), names);
    if (status != TROP_OK || strcmp(shown, expected) != 0)
        fail_msg("%s\ngave %s", text, status == TROP_OK ? shown : trop_last_error());
}

#define CLEAN "1.5 -2/1 0.25/"

TEST(saved_forms_read_like_the_clean_file)
{
    static const char *const forms[] = {
        "a,b\n1.5,-2\n1,0.25\n",
        "\uFEFFA , B\r\n1.5 , -2\r\nTRUE,.25",
        "a,b\r1.5,-2\r1,25e-2\r",
        "a;b\n1,5;\u22122\n1;0,25\n",
        "sep=;\na;b\n1,5;-2\n1;0,25\n",
        "a\tb\n1,5\t-2\n+1\t0,25\n",
        "a|b\n1.5|-2\n1|0.25\n",
        "Run 7 of 9\n   a      b\n 1,5     -2\n   1   0,25\n",
        "\"a\",\"b\"\n\"1,5\",\"-2\"\n\"1\",\"0,25\"\n",
        "Log of 2024,,,\n,,,\na,b,,\n1.5,-2,,\n,,,\n\n  \n1,0.25,,\n,,,\n",
        "Rate,100\nBy,me\n\na,b\n1.5,-2\n# paused\n1,0.25\n",
        "# a,b\n1.5,-2\n1,0.25\n",
        "when,b,note,a\n2024-01-01 10:00,-2,\"x;\n\"\"y\"\"\",1.5\nlater,0.25,run 123456789 ok,1\n",
        ",a,b\n0,1.5,-2\n1,1,0.25\n"};
    for (int i = 0; i < TROP_COUNT(forms); i++)
        expect(forms[i], "ab", CLEAN);
}

TEST(the_header_is_optional)
{
    expect("1.5,-2\n1,0.25\n", NULL, CLEAN);
    expect("My data\n1,5;-2\n1;0,25\n", NULL, CLEAN);
    expect("1.5 -2\n1 0.25", NULL, CLEAN);
    expect("1,2\n3,4\n", NULL, "1 2/3 4/");
    expect("1,234,567\n", NULL, "1 234 567/");
    expect("0,1,2\n3,4,5\n", NULL, "0 1 2/3 4 5/");
    expect(",0,1\n0,1.5,-2\n1,1,0.25\n", "01", CLEAN);
    expect("Run 7\nx\n1\n2.5\n", NULL, "1/2.5/");
    expect("7", NULL, "7/");
    expect("a;b\n", "ab", "");
}

TEST(rows_that_are_mostly_text_stay_data)
{
    expect("a,x,y,z\n1,p,q,r\n2,p,q,r\n3,p,q,\n4,p,q,\n5,p,q,\n", "a", "1/2/3/4/5/");
}

TEST(other_numbers_settle_an_ambiguous_mark)
{
    expect("1,234;0,5\n", NULL, "1.234 0.5/");
    expect("1.234;0,5\n", NULL, "1234 0.5/");
    expect("\"1,234\",0.5\n", NULL, "1234 0.5/");
    expect("1.234,2\n", NULL, "1.234 2/");
    expect("1.234.567,5;1\u202F000\n", NULL, "1234567.5 1000/");
}

TEST(faults_are_named_with_their_place)
{
    static const char *const cases[][2] = {
        {"```csv\na,b\n1,2\n```\n", "t.csv: line 4 is Markdown's"},
        {"a,b\n1,2\n3\n", "t.csv: line 3 has 1 cell, but the header has 2"},
        {"1,2\n3,4\n5,6,7\n", "line 3 has 3 cells, but other rows have 2"},
        {"1,2\n3,4,5\n6,7,8\n", "line 1 has 2 cells"},
        {"1,x\n3,4,5\n6,7,8\n", "line 1 has 2 cells"},
        {"a,b\n1,5,2,5\n", "a comma in it needs quotes"},
        {"a,b\r\n\r\n1,\r\n", "line 3, column 2 (b) is empty"},
        {"a,b\n1,NaN\n", "line 2, column 2 (b) is \"NaN\", which is not a finite number"},
        {"1,x,3\n4,5,6\n", "line 1, column 2 is \"x\", which is not a number"},
        {"n/a,n/a\n4,5\n", "line 1, column 1 is \"n/a\""},
        {"a,b\nx,y\n1,2\n", "line 2, column 1 (a) is \"x\""},
        {"a,b\n1,2\n#N/A,3\n", "line 3, column 1 (a) is \"#N/A\""},
        {"a,b\n0x10,1\n", "not a number"},
        {"a;b\n2;1,234\n", "line 2, column 2 (b) is \"1,234\", which is ambiguous"},
        {"1.234;2\n", "\"1.234\", which is ambiguous"},
        {"0,5;1.234\n0.5;1\n", "line 2, column 1 is \"0.5\", but line 1, column 1 is \"0,5\""},
        {"a,b\nm,kg\n1,2\n", "if that row holds units, remove it"},
        {"0,1,2\n0.5,0.25,1.5\n", "could be a header or data"},
        {"a,b\n1,2\n3,\"4\n5,6\n", "a quote on line 3 is never closed"},
        {"PK\3\4", "workbook"},
        {"\n# nothing\n", "no rows"}};
    for (int i = 0; i < TROP_COUNT(cases); i++)
        assert_fails(show(scratch_file("t.csv", cases[i][0]), NULL), TROP_BAD_INPUT, cases[i][1]);
    assert_fails(show(scratch_file("t.csv", "a,b\n1,2"), "c"), TROP_BAD_INPUT,
                 "no column \"c\"; it has \"a\", \"b\"");
    assert_fails(show(scratch_file("t.csv", "a,A\n1,2"), "a"), TROP_BAD_INPUT, "columns 1 and 2");
    assert_fails(show(scratch_file("t.csv", "1,2"), "a"), TROP_BAD_INPUT, "no header");
    assert_fails(show(scratch_bytes("t.csv", "1\0,\0", 4), NULL), TROP_BAD_INPUT, "UTF-8");
}

TEST(utf16_and_pipes_are_read)
{
    assert_ok(
        show(scratch_bytes("wide.csv", u"\uFEFFa\tb\n1\t\u22122", 2 * sizeof "a b 1 -2"), "ba"));
    assert_string_equal(shown, "-2 1/");

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "3,4", 3), 3);
    close(ends[1]);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    assert_ok(show(path, NULL));
    assert_string_equal(shown, "3 4/");
    close(ends[0]);
}

TEST(a_query_gives_floats_gaps_and_lines)
{
    trop_table table;
    const char *text = "#{\"t\": 1}\nEpisode Start,x\r\n1,1e39\r\n\r\n,2\r\n";
    assert_ok(trop_table_open(&table, scratch_file("t.csv", "sep=;\n#note\na;b\n1;2\n")));
    assert_string_equal(table.comment, "note");
    trop_table_close(&table);
    assert_ok(trop_table_open(&table, scratch_file("t.csv", text)));
    assert_string_equal(table.comment, "{\"t\": 1}");
    assert_int_equal(trop_table_find(&table, "episode_start"), 0);
    assert_int_equal(trop_table_find(&table, "episode"), -1);

    float values[6];
    int64_t lines[2];
    trop_table_query query = {NULL, 1, TROP_F32, true, values, lines};
    assert_ok(trop_table_numbers(&table, &query));
    assert_true(values[0] == 1 && isnan(values[1]) && lines[0] == 3 && lines[1] == 5);
    query.count = 2;
    assert_fails(trop_table_numbers(&table, &query), TROP_BAD_INPUT, "too large");
    query.count = 3;
    assert_fails(trop_table_numbers(&table, &query), TROP_BAD_INPUT, "has 2 columns");
    trop_table_close(&table);
}

TEST(numbers_round_as_strtod_does)
{
    trop_random random = trop_random_stream(1, "cells");
    for (int i = 0; i < 20000; i++) {
        char text[64];
        double value = trop_random_uniform(&random, -1, 1) * pow(10, i % 23 - 8);
        snprintf(text, sizeof text, "%.*g", 1 + i % 19, value);
        assert_int_not_equal(trop_cell_number(text, false, &value), TROP_NOT_A_NUMBER);
        assert_near(value, strtod(text, NULL), 0);
    }
}

TEST(random_text_is_read_or_refused)
{
    static const char alphabet[] = "0011234..,,;;\t |\n\n\r\"#a-e\xC2\xA0";
    trop_random random = trop_random_stream(2, "text");
    int read = 0;
    for (int i = 0; i < 2000; i++) {
        char text[25] = "";
        for (int k = 0; k < i % 25; k++)
            text[k] = alphabet[trop_random_below(&random, sizeof alphabet - 1)];
        trop_status status = show(scratch_file("t.csv", text), NULL);
        assert_int_not_equal(status, TROP_FAILED);
        read += status == TROP_OK;
    }
    assert_true(read > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_read_like_the_clean_file),
        cmocka_unit_test(the_header_is_optional),
        cmocka_unit_test(rows_that_are_mostly_text_stay_data),
        cmocka_unit_test(other_numbers_settle_an_ambiguous_mark),
        cmocka_unit_test(faults_are_named_with_their_place),
        cmocka_unit_test(utf16_and_pipes_are_read),
        cmocka_unit_test(a_query_gives_floats_gaps_and_lines),
        cmocka_unit_test(numbers_round_as_strtod_does),
        cmocka_unit_test(random_text_is_read_or_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
