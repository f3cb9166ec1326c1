/* Trials as CSV, for people and for the next run alike. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "experience.h"
#include "files.h"
#include "format/csv.h"
#include "format/table.h"

#define FORMAT "tropism-pgtune trials, format 1"

/* The columns that are read back. */
enum { THROUGHPUT, LATENCY, COUNTER, PLAN = COUNTER + COUNTERS, ACTION = PLAN + PLAN_FEATURES };
enum { MOST_NUMBERS = ACTION + MOST_KNOBS };

static const char *column_name(trop_arena *arena, const knob_set *knobs, int i)
{
    if (i >= ACTION)
        return trop_arena_print(arena, "action/%s", knobs->list[i - ACTION].name);
    if (i >= PLAN)
        return trop_arena_print(arena, "plan/%s", plan_feature_names[i - PLAN]);
    if (i >= COUNTER)
        return trop_arena_print(arena, "counter/%s", counter_names[i - COUNTER]);
    return i == THROUGHPUT ? "throughput" : "latency_p95_ms";
}

static trop_status write_row(trop_csv *csv, const experience *e, int i, int number,
                             const knob_set *knobs)
{
    const trial *t = &e->trials[i];
    setting tried = t->kind == BASELINE ? setting_as_found() : setting_for(knobs, t->action);
    trop_csv_double(csv, t->kind == BASELINE ? NAN : (double)number);
    trop_csv_text(csv, trial_kind_names[t->kind]);
    trop_csv_float(csv, (float)experience_gain(e, i));
    for (int k = 0; k < knobs->count; k++)
        trop_csv_text(csv,
                      isnan(t->action[k]) ? "" : knob_text(&knobs->list[k], tried.values[k]).text);
    trop_csv_double(csv, t->speed.throughput);
    trop_csv_double(csv, t->speed.latency);
    for (int c = 0; c < COUNTERS; c++)
        trop_csv_double(csv, trial_failed(t) ? NAN : t->counters[c]);
    for (int f = 0; f < PLAN_FEATURES; f++)
        trop_csv_double(csv, trial_failed(t) ? NAN : t->plan[f]);
    for (int k = 0; k < knobs->count; k++)
        trop_csv_float(csv, t->action[k]);
    return trop_csv_end_row(csv);
}

static trop_status write_rows(trop_csv *csv, trop_arena *arena, const char *file,
                              const experience *e, int first, const knob_set *knobs)
{
    const char *names[3 + MOST_KNOBS + MOST_NUMBERS] = {"trial", "kind", "gain"};
    int count = 3;
    for (int k = 0; k < knobs->count; k++)
        names[count++] = knobs->list[k].name;
    for (int i = 0; i < ACTION + knobs->count; i++)
        names[count++] = column_name(arena, knobs, i);
    TROP_TRY(arena->status);
    TROP_TRY(trop_csv_open(csv, arena, file, &(trop_csv_header){FORMAT, names, count}));
    for (int i = first, number = 0; i < e->count; i++) {
        number += e->trials[i].kind != BASELINE;
        TROP_TRY(write_row(csv, e, i, number, knobs));
    }
    return TROP_OK;
}

trop_status experience_save(const experience *e, int first, const char *file, const knob_set *knobs)
{
    trop_arena arena = {0};
    trop_csv csv = {0};
    path partial;
    snprintf(partial.text, sizeof partial.text, "%s.partial", file);
    unlink(partial.text);
    trop_status status = write_rows(&csv, &arena, partial.text, e, first, knobs);
    if (trop_log_file_close(&csv.file) != TROP_OK)
        status = TROP_FAILED;
    if (status == TROP_OK && rename(partial.text, file) != 0)
        status = trop_fail_on_file(TROP_FAILED, "write", file);
    trop_arena_free(&arena);
    return status;
}

typedef struct {
    experience *experience;
    const char *file;
    int knobs, earlier_count;
    int columns[MOST_NUMBERS];
    bool has_column[MOST_NUMBERS];
    double values[MOST_NUMBERS];
    bool has_baseline, is_repeat;
} reader;

/* False if a number is missing or out of range. */
static bool unpack(const reader *r, trial *t)
{
    const double *value = r->values;
    *t = (trial){.speed = {value[THROUGHPUT], value[LATENCY]}};
    bool is_sound = trial_failed(t) || (value[THROUGHPUT] > 1e-30 && value[LATENCY] > 1e-30);
    for (int i = 0; i < ACTION; i++, value++)
        is_sound &= trial_failed(t) || (*value >= 0 && isfinite(*value));
    memcpy(t->counters, r->values + COUNTER, sizeof t->counters);
    memcpy(t->plan, r->values + PLAN, sizeof t->plan);
    for (int k = 0; k < r->knobs; k++) {
        t->action[k] = r->has_column[ACTION + k] ? (float)*value++ : NAN;
        is_sound &= isnan(t->action[k]) || fabsf(t->action[k]) <= 1;
    }
    return is_sound;
}

static trop_status take_row(void *context, int64_t line, const char *label)
{
    reader *r = context;
    trial t;
    bool is_sound = unpack(r, &t);
    while (trial_kind_names[t.kind] && !trop_same_name(trial_kind_names[t.kind], label))
        t.kind++;
    if (!is_sound || !trial_kind_names[t.kind] ||
        (t.kind == BASELINE ? trial_failed(&t) : !r->has_baseline))
        return trop_fail(TROP_BAD_INPUT, "%s, line %lld: this is no trial that a run has written",
                         r->file, (long long)line);
    if (t.kind == BASELINE) {
        r->has_baseline = true;
        r->is_repeat = false;
        for (int i = 0; i < r->earlier_count; i++)
            r->is_repeat |= r->experience->trials[i].kind == BASELINE &&
                            r->experience->trials[i].speed.throughput == t.speed.throughput;
    }
    return r->is_repeat ? TROP_OK : experience_add(r->experience, &t);
}

static trop_status read_rows(trop_table *table, reader *r, const knob_set *knobs)
{
    if (!table->comment || strcmp(table->comment, FORMAT) != 0)
        return trop_fail(TROP_BAD_INPUT, "%s does not start with \"#" FORMAT "\"", r->file);
    int kind, count = 0;
    TROP_TRY(trop_table_require(table, "kind", &kind));
    for (int i = 0; i < ACTION + knobs->count; i++) {
        const char *name = column_name(&table->arena, knobs, i);
        TROP_TRY(table->arena.status);
        r->has_column[i] = i < ACTION || trop_table_find(table, name) >= 0;
        if (r->has_column[i])
            TROP_TRY(trop_table_require(table, name, &r->columns[count++]));
    }
    return trop_table_numbers(table, &(trop_table_query){r->columns, count, TROP_F64, true,
                                                         r->values, .on_row = take_row,
                                                         .context = r, .label_column = &kind});
}

trop_status experience_load(experience *e, const char *file, const knob_set *knobs)
{
    trop_table table;
    TROP_TRY(trop_table_open(&table, file));
    trop_status status = read_rows(&table, &(reader){e, file, knobs->count, e->count}, knobs);
    trop_table_close(&table);
    return status;
}
