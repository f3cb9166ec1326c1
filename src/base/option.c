#include "base/option.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"

typedef union {
    int64_t whole;
    double real;
    bool truth;
    trop_optional optional;
    trop_ints ints;
    int choice;
    trop_schedule schedule;
    const char *text;
} option_value;

static bool parse_real(const trop_option *option, const char *text, double *out)
{
    return trop_parse_number(text, out) && *out >= option->least && *out <= option->most;
}

static bool parse_whole(const trop_option *option, const char *text, int64_t *out)
{
    double real;
    if (!parse_real(option, text, &real) || real != floor(real))
        return false;
    *out = (int64_t)real;
    return true;
}

/* The position of text among words that '|' separates, or -1. */
static int find_word(const char *words, const char *text)
{
    char list[TROP_LONGEST_VALUE + 1], *rest = list;
    snprintf(list, sizeof list, "%s", words);
    for (int i = 0; rest; i++)
        if (trop_same_name(strsep(&rest, "|"), text))
            return i;
    return -1;
}

static bool parse_truth(const char *text, bool *out)
{
    int position = find_word("false|true|no|yes|off|on|0|1", text);
    *out = position % 2 == 1;
    return position >= 0;
}

static bool parse_optional(const trop_option *option, const char *text, trop_optional *out)
{
    const char *unset = option->type == TROP_OPTION_AUTO_REAL ? "auto" : "none|null|~";
    *out = (trop_optional){.is_set = find_word(unset, text) < 0};
    return !out->is_set || parse_real(option, text, &out->value);
}

static bool parse_ints(const trop_option *option, char *text, trop_ints *out)
{
    *out = (trop_ints){0};
    if (find_word("none|auto", text) >= 0)
        return true;
    for (char *word; (word = strsep(&text, ",; []()"));) {
        int64_t value;
        if (!*word)
            continue;
        if (out->count == TROP_MOST_INTS || !parse_whole(option, word, &value))
            return false;
        out->values[out->count++] = (int)value;
    }
    return true;
}

static bool parse_schedule(const trop_option *option, char *text, trop_schedule *out)
{
    static const trop_option factor = {.least = 0, .most = 1}, period = {.least = 1, .most = 1e15};
    *out = (trop_schedule){.shape = TROP_CONSTANT};
    if (strncasecmp(text, "lin_", 4) == 0) {
        out->shape = TROP_LINEAR;
        return parse_real(option, text + 4, &out->start);
    }
    if (strncasecmp(text, "step_", 5) != 0)
        return parse_real(option, text, &out->start);
    out->shape = TROP_STEPPED;
    text += 5;
    return parse_real(option, strsep(&text, "_"), &out->start) && text &&
           parse_real(&factor, strsep(&text, "_"), &out->factor) && text &&
           parse_whole(&period, text, &out->period);
}

/* The size of the value, or 0 if the option does not accept the text. */
static size_t parse_value(const trop_option *option, const char *text, option_value *out)
{
    char copy[TROP_LONGEST_VALUE + 1];
    snprintf(copy, sizeof copy, "%s", text);
    switch (option->type) {
    case TROP_OPTION_INT:
        return parse_whole(option, text, &out->whole) ? sizeof out->whole : 0;
    case TROP_OPTION_REAL:
        return parse_real(option, text, &out->real) ? sizeof out->real : 0;
    case TROP_OPTION_BOOL:
        return parse_truth(text, &out->truth) ? sizeof out->truth : 0;
    case TROP_OPTION_AUTO_REAL:
    case TROP_OPTION_REAL_OR_NONE:
        return parse_optional(option, text, &out->optional) ? sizeof out->optional : 0;
    case TROP_OPTION_INTS:
        return parse_ints(option, copy, &out->ints) ? sizeof out->ints : 0;
    case TROP_OPTION_CHOICE:
        out->choice = find_word(option->choices, text);
        return out->choice >= 0 ? sizeof out->choice : 0;
    case TROP_OPTION_SCHEDULE:
        return parse_schedule(option, copy, &out->schedule) ? sizeof out->schedule : 0;
    case TROP_OPTION_TEXT:
        out->text = text;
        return sizeof out->text;
    }
    return 0;
}

trop_status trop_option_parse(const trop_option *option, const char *text, void *fields)
{
    if (strlen(text) > TROP_LONGEST_VALUE)
        return trop_fail(TROP_BAD_INPUT, "%s is %zu characters long, but the limit is %d",
                         option->name, strlen(text), TROP_LONGEST_VALUE);
    option_value value;
    size_t bytes = parse_value(option, text, &value);
    if (!bytes)
        return trop_fail(TROP_BAD_INPUT, "%s is %s, but must be %s", option->name,
                         *text ? text : "empty", trop_option_range(option).text);
    if (fields)
        memcpy((char *)fields + option->offset, &value, bytes);
    return TROP_OK;
}

trop_status trop_parse_truth(const char *name, const char *text, bool *out)
{
    return trop_option_parse(&(trop_option){TROP_OPTION_BOOL, name}, text, out);
}

bool trop_is_true(const char *text)
{
    bool truth;
    return text && parse_truth(text, &truth) && truth;
}

trop_phrase trop_option_range(const trop_option *option)
{
    static const char *const wording[][2] = {
        [TROP_OPTION_INT] = {"a whole number", ""},
        [TROP_OPTION_REAL] = {"a number", ""},
        [TROP_OPTION_AUTO_REAL] = {"auto, or a number", ""},
        [TROP_OPTION_REAL_OR_NONE] = {"none, or a number", ""},
        [TROP_OPTION_INTS] = {"up to 16 whole numbers", ", with commas between"},
        [TROP_OPTION_SCHEDULE] = {"a number X", ", lin_X or step_X_FACTOR_UPDATES"},
    };
    trop_phrase phrase = {""};
    if (option->type == TROP_OPTION_BOOL)
        return (trop_phrase){"true or false"};
    if (option->type == TROP_OPTION_TEXT)
        return (trop_phrase){"text"};
    if (option->type == TROP_OPTION_CHOICE) {
        const char *last = strrchr(option->choices, '|');
        for (const char *c = option->choices; *c; c++) {
            const char letter[] = {*c, '\0'};
            const char *separator = c == last ? " or " : ", ";
            trop_append(phrase.text, sizeof phrase.text, "%s", *c == '|' ? separator : letter);
        }
        return phrase;
    }
    trop_append(phrase.text, sizeof phrase.text, "%s from %s to %s%s", wording[option->type][0],
                trop_double_text(option->least).text, trop_double_text(option->most).text,
                wording[option->type][1]);
    return phrase;
}
