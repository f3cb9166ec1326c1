#include "plans.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEQ_SCANS,
    SCAN_COST,
    INDEX_SCANS,
    INDEX_ROWS,
    LOOP_COST,
    JOIN_COST,
    SORT_COST,
    AGGREGATE_COST,
    GATHERS,
    INSERTED,
    CHANGED,
    SPILLED_KB,
    TOTAL_COST,
    STATEMENTS
};
const char *const plan_feature_names[PLAN_FEATURES] = {
    "seq_scans",    "scan_cost",  "index_scans",    "index_rows", "loop_cost",
    "join_cost",    "sort_cost",  "aggregate_cost", "gathers",    "rows_inserted",
    "rows_changed", "spilled_kb", "cost",           "statements"};

void statements_add(statements *s, const char *sql, double share)
{
    static const char *const starts[] = {"select", "with",  "insert", "update", "delete",
                                         "merge",  "table", "values", "("};
    sql += strspn(sql, " \t\r\n");
    for (int i = 0; i < TROP_COUNT(starts) && s->count < MOST_STATEMENTS; i++) {
        if (strncasecmp(sql, starts[i], strlen(starts[i])) == 0) {
            s->list[s->count].sql = sql;
            s->list[s->count++].share = share;
        }
    }
}

static double number(const json_t *node, const char *key)
{
    return json_number_value(json_object_get(node, key));
}

static bool says(const json_t *node, const char *key, const char *words)
{
    const char *text = json_string_value(json_object_get(node, key));
    return text && strstr(text, words);
}

static bool is(const json_t *node, const char *type)
{
    return says(node, "Node Type", type);
}

/* What a sort or a hash table holds beyond its allowance. A row's header takes about 40 bytes. */
static double spilled_kb(const json_t *node, const double *allowed_kb)
{
    bool is_hash = (is(node, "Hash") && !is(node, "Join")) || says(node, "Strategy", "Hashed");
    double kb = number(node, "Plan Rows") * (number(node, "Plan Width") + 40) / 1024;
    return (is_hash || is(node, "Sort")) && kb > allowed_kb[is_hash] ? kb : 0;
}

/* The node runs `times` times in an average transaction. */
static void add_node(const json_t *node, double times, const double *allowed_kb, double *sums)
{
    const json_t *children = json_object_get(node, "Plans"), *outer = NULL;
    double own_cost = number(node, "Total Cost");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const json_t *child = json_array_get(children, i);
        bool is_repeated = is(node, "Nested Loop") && says(child, "Parent Relationship", "Inner") &&
                           !is(child, "Materialize") && !is(child, "Memoize");
        outer = says(child, "Parent Relationship", "Outer") ? child : outer;
        own_cost -= number(child, "Total Cost");
        add_node(child, is_repeated ? times * number(outer, "Plan Rows") : times, allowed_kb, sums);
    }
    double cost = own_cost > 0 ? times * own_cost : 0; /* A LIMIT costs less than its input. */
    sums[SEQ_SCANS] += times * is(node, "Seq Scan");
    sums[SCAN_COST] += cost * is(node, "Seq Scan");
    sums[INDEX_SCANS] += times * is(node, "Index");
    sums[INDEX_ROWS] += times * number(node, "Plan Rows") * is(node, "Index");
    sums[LOOP_COST] += cost * is(node, "Nested Loop");
    sums[JOIN_COST] += cost * is(node, "Join");
    sums[SORT_COST] += cost * is(node, "Sort");
    sums[AGGREGATE_COST] += cost * is(node, "Agg");
    sums[GATHERS] += times * (json_object_get(node, "Workers Planned") != NULL);
    sums[SPILLED_KB] += times * spilled_kb(node, allowed_kb);
    if (is(node, "ModifyTable"))
        sums[says(node, "Operation", "Insert") ? INSERTED : CHANGED] +=
            times * number(outer ? outer : json_array_get(children, 0), "Plan Rows");
}

static void add_statement(PGconn *link, const char *sql, double share, const double *allowed_kb,
                          double *sums)
{
    char *explain;
    PGresult *result;
    if (asprintf(&explain, "EXPLAIN (FORMAT JSON) %s", sql) < 0)
        return;
    if (link_query(link, explain, NULL, &result) == TROP_OK) {
        json_t *root = json_loads(PQgetvalue(result, 0, 0), JSON_DECODE_INT_AS_REAL, NULL);
        const json_t *plan = json_object_get(json_array_get(root, 0), "Plan");
        add_node(plan, share, allowed_kb, sums);
        sums[TOTAL_COST] += share * number(plan, "Total Cost");
        sums[STATEMENTS] += share;
        json_decref(root);
        PQclear(result);
    }
    free(explain);
}

trop_status plans_describe(const dsn *d, const statements *s, double *features)
{
    PGconn *link;
    PGresult *result;
    TROP_TRY(link_open(d, NULL, &link));
    /* With jit on, even EXPLAIN loads the compiler. Plans are the same without. */
    trop_status status =
        link_query(link,
                   "SELECT pg_size_bytes(current_setting('work_mem')) / 1024, "
                   "current_setting('hash_mem_multiplier'), set_config('jit', 'off', false), "
                   "set_config('statement_timeout', '10s', false)",
                   NULL, &result);
    if (status == TROP_OK) {
        double sort_kb = strtod(PQgetvalue(result, 0, 0), NULL);
        const double allowed_kb[] = {sort_kb, sort_kb * strtod(PQgetvalue(result, 0, 1), NULL)};
        PQclear(result);
        memset(features, 0, sizeof(double) * PLAN_FEATURES);
        for (int i = 0; i < s->count; i++)
            add_statement(link, s->list[i].sql, s->list[i].share, allowed_kb, features);
    }
    PQfinish(link);
    return status;
}
