#include <math.h>

#include "cli/command.h"

static json_t *json_of_number(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

json_t *trop_json_floats(const float *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_array_append_new(list, json_of_number(values[i]));
    return list;
}

void trop_put_number(trop_command *command, const char *key, double value)
{
    json_object_set_new(command->json, key, json_of_number(value));
}

void trop_put_count(trop_command *command, const char *key, int64_t value)
{
    json_object_set_new(command->json, key, json_integer(value));
}

void trop_put_text(trop_command *command, const char *key, const char *value)
{
    json_object_set_new(command->json, key, json_string(value));
}

void trop_put_score(trop_command *command, const trop_score *score)
{
    trop_put_number(command, "return_mean", score->return_mean);
    trop_put_number(command, "return_std", score->return_std);
    trop_put_number(command, "length_mean", score->length_mean);
    trop_put_count(command, "episodes", score->episodes);
    bool has_goals = !isnan(score->success_rate);
    if (has_goals)
        trop_put_number(command, "success_rate", score->success_rate);
    if (command->json)
        return;
    int decimals = trop_decimals(score->return_mean);
    trop_print(command->out, "return %.*f", decimals, score->return_mean);
    if (score->episodes == 1)
        fputs(" in 1 episode", command->out);
    else
        trop_print(command->out, " +/- %.*f over %lld episodes", decimals, score->return_std,
                   (long long)score->episodes);
    fprintf(command->out, " of %.0f steps\n", score->length_mean);
    if (has_goals)
        trop_print(command->out, "the goal was met in %.4g%% of them\n", 100 * score->success_rate);
}

/* JSON holds only UTF-8, which a column's name need not be. */
static json_t *json_of_any_text(trop_command *command, const char *text)
{
    json_t *json = json_string(text);
    char *plain = json ? NULL : trop_arena_print(&command->arena, "%s", text);
    for (char *c = plain; c && *c; c++)
        *c = *c & 0x80 ? '?' : *c;
    return json ? json : json_string(plain);
}

void trop_put_finding(void *user, const trop_finding *finding)
{
    trop_command *command = user;
    const char *level = finding->is_error ? "error" : "warning";
    if (command->json)
        json_array_append_new(json_object_get(command->json, "findings"),
                              json_pack("{s:s, s:o, s:s}", "level", level, "problem",
                                        json_of_any_text(command, finding->problem), "cure",
                                        finding->cure));
    else
        trop_print(command->out, "%s: %s\n  %s\n", level, finding->problem, finding->cure);
}

int trop_decimals(double value)
{
    return fabs(value) < 1 ? 3 : fabs(value) < 10 ? 2 : 1;
}
