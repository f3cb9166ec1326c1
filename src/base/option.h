/* An option is declared once, as a row of an X-macro:
 *
 *     X(REAL, gamma, "0.99", 0, 1, "Discount per step")
 *     X(CHOICE, loss, "huber", "huber|squared", 0, "Loss on the TD error")
 *
 * that is: type, name, default, least, most and help. The rows make a struct of typed fields, and
 * a table from which parsing, validation and help all work. */
#ifndef TROP_BASE_OPTION_H
#define TROP_BASE_OPTION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/schedule.h"
#include "base/status.h"

enum { TROP_MOST_INTS = 16, TROP_LONGEST_VALUE = 1024 };

/* A number, or the word "auto" or "none", whose meaning the option's help gives. */
typedef struct {
    bool is_set;
    double value;
} trop_optional;

typedef struct {
    int count;
    int values[TROP_MOST_INTS];
} trop_ints;

typedef enum {
    TROP_OPTION_INT,
    TROP_OPTION_REAL,
    TROP_OPTION_BOOL,
    TROP_OPTION_AUTO_REAL,
    TROP_OPTION_REAL_OR_NONE,
    TROP_OPTION_INTS,
    TROP_OPTION_CHOICE, /* The field is the position of the word among the choices. */
    TROP_OPTION_SCHEDULE,
    TROP_OPTION_TEXT /* The field points to the text that was parsed. */
} trop_option_type;

typedef struct {
    trop_option_type type;
    const char *name;
    const char *fallback;
    double least, most;
    const char *choices;
    const char *help;
    size_t offset;
} trop_option;

/* The options that fill one struct. */
typedef struct {
    const trop_option *rows;
    int count;
} trop_option_group;

#define TROP_FIELD_INT int64_t
#define TROP_FIELD_REAL double
#define TROP_FIELD_BOOL bool
#define TROP_FIELD_AUTO_REAL trop_optional
#define TROP_FIELD_REAL_OR_NONE trop_optional
#define TROP_FIELD_INTS trop_ints
#define TROP_FIELD_CHOICE int
#define TROP_FIELD_SCHEDULE trop_schedule
#define TROP_FIELD_TEXT const char *
#define TROP_OPTION_FIELD(type, name, ...) TROP_FIELD_##type name;

/* The column "least" holds a number, or a choice's words. */
#define TROP_IF_NUMBER(x) _Generic((x), char * : 0, default : (x))
#define TROP_IF_WORDS(x) _Generic((x), char * : (x), default : NULL)
#define TROP_OPTION_AT(offset, type, name, fallback, least, most, help) \
    {TROP_OPTION_##type,   #name, fallback, TROP_IF_NUMBER(least), most, \
     TROP_IF_WORDS(least), help,  offset},
#define TROP_OPTION_ROW(type, name, ...) \
    TROP_OPTION_AT(offsetof(TROP_OPTIONS_STRUCT, name), type, name, __VA_ARGS__)

/* The group of these rows. Define TROP_OPTIONS_STRUCT as the struct of their fields first. */
#define TROP_ONE_MORE(...) +1 /* NOLINT(bugprone-macro-parentheses) */
#define TROP_OPTION_GROUP(ROWS) \
    { \
        (const trop_option[]){ROWS(TROP_OPTION_ROW)}, 0 ROWS(TROP_ONE_MORE) \
    }

/* A pointer to a group that only lists these rows, for an owner of settings: it fills no struct. */
#define TROP_OPTION_LIST(ROWS) \
    (&(const trop_option_group){(const trop_option[]){ROWS(TROP_LISTED_ROW)}, \
                                0 ROWS(TROP_ONE_MORE)})
#define TROP_LISTED_ROW(...) TROP_OPTION_AT(0, __VA_ARGS__)

/* A list of texts that ends with NULL. */
#define TROP_WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Checks text, and stores its value in the option's field of `fields` unless that is NULL. */
trop_status trop_option_parse(const trop_option *option, const char *text, void *fields);

/* The same for a BOOL that has no row. */
trop_status trop_parse_truth(const char *name, const char *text, bool *out);

/* Of a BOOL's text that has been checked; NULL, for an option that does not exist, is false. */
bool trop_is_true(const char *text);

typedef struct {
    char text[200];
} trop_phrase;

/* What the option accepts, such as "a number from 0 to 1". */
trop_phrase trop_option_range(const trop_option *option);

#endif
