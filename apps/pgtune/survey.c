#include "survey.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "signals.h"

static const word_list durability = {{"fsync", "synchronous_commit", "full_page_writes"}, 3};

static trop_status check_rights(server *s)
{
    trop_phrase may;
    TROP_TRY(link_ask(s->link,
                      "SELECT has_function_privilege('pg_reload_conf()', 'EXECUTE') "
                      "AND has_function_privilege('pg_show_all_file_settings()', 'EXECUTE') "
                      "AND has_table_privilege('pg_file_settings', 'SELECT') "
                      "AND pg_has_role('pg_read_all_settings', 'USAGE')",
                      NULL, &may));
    if (*may.text == 't')
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "the role %s may not change the server's settings; use a superuser, or grant "
                     "it pg_read_all_settings, ALTER SYSTEM on each knob, SELECT on "
                     "pg_file_settings, and EXECUTE on pg_reload_conf and "
                     "pg_show_all_file_settings",
                     PQuser(s->link));
}

/* A session that has just been closed lingers for a moment. */
static trop_status check_alone(server *s)
{
    trop_phrase other;
    for (int tries = 0; tries < 20; tries++) {
        TROP_TRY(link_ask(s->link,
                          "SELECT pid FROM pg_stat_activity "
                          "WHERE application_name = $1 AND pid <> pg_backend_pid()",
                          TROP_WORDS(TUNER_NAME), &other));
        if (!*other.text)
            return TROP_OK;
        pause_for(0.05);
    }
    return trop_fail(TROP_BAD_INPUT,
                     "another tuner is at work on this server, in session %s; let it finish",
                     other.text);
}

trop_status survey_server(server *s)
{
    if (PQserverVersion(s->link) < 130000)
        return trop_fail(TROP_BAD_INPUT, "the server is PostgreSQL %s, but must be 13 or later",
                         PQparameterStatus(s->link, "server_version"));
    TROP_TRY(check_rights(s));
    TROP_TRY(check_alone(s));
    /* A change that waits for a restart matters only if there will be one. */
    trop_phrase fault;
    TROP_TRY(link_ask(s->link,
                      "SELECT concat_ws(': ', f.sourcefile, 'line ' || f.sourceline, name, error) "
                      "FROM pg_file_settings f LEFT JOIN pg_settings USING (name) "
                      "WHERE error IS NOT NULL AND ($1 OR context IS DISTINCT FROM 'postmaster')",
                      TROP_WORDS(server_can_restart(s) ? "true" : "false"), &fault));
    if (*fault.text)
        return trop_fail(TROP_BAD_INPUT,
                         "the server's configuration has a fault, or a change that waits for a "
                         "restart; see to that first: %s",
                         fault.text);
    return TROP_OK;
}

enum { NAME, VALUE, SHOWN, UNIT, TYPE, CONTEXT, SOURCE, LEAST, MOST, CHOICES };
#define DESCRIBE_KNOBS \
    "SELECT name, setting, current_setting(name), unit, vartype, context, source, min_val, " \
    "max_val, CASE vartype WHEN 'bool' THEN 'on, off' ELSE array_to_string(enumvals, ', ') END " \
    "FROM pg_settings"

typedef struct {
    trop_arena *arena;
    server *server;
    const options *options;
    const machine *machine;
    const PGresult *described;
    int row;
} surveyor;

static const char *cell(const surveyor *v, int column)
{
    return PQgetvalue(v->described, v->row, column);
}

static bool cell_is(const surveyor *v, int column, const char *text)
{
    return strcmp(cell(v, column), text) == 0;
}

static trop_status find_row(surveyor *v, const char *name)
{
    trop_suggestion suggestion = {name};
    for (v->row = 0; v->row < PQntuples(v->described); v->row++) {
        if (trop_same_name(cell(v, NAME), name))
            return TROP_OK;
        trop_suggestion_offer(&suggestion, cell(v, NAME));
    }
    const char *version = PQparameterStatus(v->server->link, "server_version");
    if (trop_suggestion_is_close(&suggestion))
        return trop_fail(TROP_BAD_INPUT, "PostgreSQL %s has no setting %s; did you mean %s?",
                         version, name, suggestion.nearest);
    return trop_fail(TROP_BAD_INPUT, "PostgreSQL %s has no setting %s; leave it out, or freeze it",
                     version, name);
}

/* NULL if there is none. */
static const char *reason_to_leave(const surveyor *v)
{
    static const word_list stronger = {
        {"command line", "global", "database", "user", "database user", "client", "session"}, 7};
    const char *name = cell(v, NAME);
    if (is_listed(&durability, name) && !is_listed(&v->options->trade_durability, name))
        return "it guards durability";
    if (cell_is(v, CONTEXT, "postmaster") && !server_can_restart(v->server))
        return "it needs a restart, and there is no --restart-command";
    if (is_listed(&stronger, cell(v, SOURCE)))
        return "a setting of the database, role, session or command line overrides ALTER SYSTEM";
    return NULL;
}

/* The choices have commas between. */
static bool is_among(const char *word, const char *choices)
{
    for (size_t length; *choices; choices += length + strspn(choices + length, ", "))
        if ((length = strcspn(choices, ",")) == strlen(word) && !strncasecmp(choices, word, length))
            return true;
    return false;
}

static trop_status fit_choices(const surveyor *v, const catalogue_entry *entry, knob *k)
{
    if (!entry->choices)
        return trop_fail(TROP_BAD_INPUT, "%s is no number; give it choices from %s", k->name,
                         cell(v, CHOICES));
    k->choices = TROP_NEW(v->arena, const char *, entry->choices->count);
    k->most = -1;
    for (const trop_yaml *n = entry->choices->first; n; n = n->next) {
        const char *word = plain_word(n->text);
        if (!is_among(word, cell(v, CHOICES)))
            return trop_fail(TROP_BAD_INPUT, "%s cannot be \"%s\"; choose from %s", k->name,
                             n->text, cell(v, CHOICES));
        k->choices[(int)++k->most] = word;
    }
    return TROP_OK;
}

static trop_status in_own_unit(const knob *k, quantity q, double *out)
{
    if (q.dimension != PLAIN && q.dimension != k->unit.dimension)
        return trop_fail(TROP_BAD_INPUT, "%s cannot be %s, which is in the wrong unit", k->name,
                         quantity_text(q).text);
    *out = q.dimension == PLAIN ? q.value : q.value / k->unit.value;
    return TROP_OK;
}

/* The limits in pg_settings are those of a C type, so they only ever narrow a range. */
static trop_status fit_range(const surveyor *v, const catalogue_entry *entry, knob *k)
{
    if (entry->choices)
        return trop_fail(TROP_BAD_INPUT, "%s is a number; give it least and most", k->name);
    if (!quantity_parse(cell(v, UNIT), &k->unit))
        k->unit = (quantity){1};
    TROP_TRY(in_own_unit(k, entry->least, &k->least));
    TROP_TRY(in_own_unit(k, entry->most, &k->most));
    bool is_allocated = trop_has_ending(k->name, "_mem") || trop_has_ending(k->name, "_buffers");
    if (is_allocated && k->most * k->unit.value > v->machine->memory)
        return trop_fail(TROP_BAD_INPUT, "%s may reach %s, but the server has only %s of memory",
                         k->name, knob_text(k, k->most).text,
                         quantity_text((quantity){v->machine->memory, BYTES}).text);
    k->least = fmax(k->is_whole ? ceil(k->least) : k->least, strtod(cell(v, LEAST), NULL));
    k->most = fmin(k->is_whole ? floor(k->most) : k->most, strtod(cell(v, MOST), NULL));
    if (k->least > k->most)
        return trop_fail(
            TROP_BAD_INPUT, "%s has no value from %s to %s that the server accepts; mend its range",
            k->name, quantity_text(entry->least).text, quantity_text(entry->most).text);
    return TROP_OK;
}

static trop_status check_right_to(server *s, const char *name)
{
    trop_phrase may;
    TROP_TRY(link_ask(s->link,
                      PQserverVersion(s->link) >= 150000
                          ? "SELECT has_parameter_privilege($1, 'ALTER SYSTEM')"
                          : "SELECT current_setting('is_superuser')::bool AND $1 <> ''",
                      TROP_WORDS(name), &may));
    if (*may.text == 't')
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "the role %s may not change %s; grant it ALTER SYSTEM on that, or freeze it",
                     PQuser(s->link), name);
}

static trop_status add_knob(surveyor *v, const catalogue_entry *entry, knob_set *knobs)
{
    TROP_TRY(find_row(v, entry->name));
    const char *reason = reason_to_leave(v);
    if (reason) {
        fprintf(stderr, "Leaving %s alone: %s.\n", cell(v, NAME), reason);
        return TROP_OK;
    }
    if (cell_is(v, CONTEXT, "internal") || cell_is(v, TYPE, "string"))
        return trop_fail(TROP_BAD_INPUT, "%s is fixed or is free text, so it cannot be tuned",
                         entry->name);
    knob *k = &knobs->list[knobs->count++];
    *k = (knob){trop_arena_print(v->arena, "%s", cell(v, NAME)),
                .needs_restart = cell_is(v, CONTEXT, "postmaster"),
                .is_whole = cell_is(v, TYPE, "integer"), .is_linear = entry->is_linear,
                .original_text = trop_arena_print(v->arena, "%s", cell(v, SHOWN))};
    TROP_TRY(v->arena->status);
    TROP_TRY((k->is_whole || cell_is(v, TYPE, "real") ? fit_range : fit_choices)(v, entry, k));
    k->original = knob_parse(k, cell(v, VALUE));
    knobs->needs_restart |= k->needs_restart;
    return check_right_to(v->server, k->name);
}

static trop_status check_names(const char *flag, const word_list *names, const catalogue *c)
{
    for (int n = 0; n < names->count; n++) {
        bool is_known = trop_same_name(names->items[n], "all");
        for (int i = 0; i < c->count; i++)
            is_known |= trop_same_name(names->items[n], c->entries[i].name);
        if (!is_known)
            return trop_fail(TROP_BAD_INPUT, "%s names %s, which is not in %s", flag,
                             names->items[n], c->name);
    }
    return TROP_OK;
}

trop_status survey_knobs(trop_arena *arena, server *s, const options *o, const catalogue *c,
                         const machine *m, knob_set *out)
{
    for (int i = 0; i < o->trade_durability.count; i++)
        if (!is_listed(&durability, o->trade_durability.items[i]))
            return trop_fail(TROP_BAD_INPUT,
                             "--trade-durability is \"%s\", but must name fsync, "
                             "synchronous_commit or full_page_writes",
                             o->trade_durability.items[i]);
    TROP_TRY(check_names("--trade-durability", &o->trade_durability, c));
    TROP_TRY(check_names("--freeze", &o->freeze, c));
    PGresult *described;
    TROP_TRY(link_query(s->link, DESCRIBE_KNOBS, NULL, &described));
    surveyor v = {arena, s, o, m, described};
    trop_status status = TROP_OK;
    for (const catalogue_entry *e = c->entries; e < c->entries + c->count && !status; e++) {
        if (e->is_frozen || is_listed(&o->freeze, e->name) || is_listed(&o->freeze, "all"))
            continue;
        if ((status = add_knob(&v, e, out)) != TROP_OK)
            trop_format_error("%s, line %d: %s", c->name, e->line, trop_last_error());
    }
    PQclear(described);
    return status;
}
