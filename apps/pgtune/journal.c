#include "journal.h"

#include <string.h>
#include <sys/random.h>

#include "auto_conf.h"
#include "folder.h"
#include "pending.h"

/* *out is NULL if there is no row. */
static trop_status ask(trop_arena *arena, server *s, const char *sql, const char *value,
                       const char **out)
{
    PGresult *result;
    TROP_TRY(link_query(s->link, sql, TROP_WORDS(value), &result));
    *out = PQntuples(result) ? trop_arena_print(arena, "%s", PQgetvalue(result, 0, 0)) : NULL;
    PQclear(result);
    return arena->status;
}

#define TAG_PREFIX "pgtune_"
#define SYSTEM_ID_QUERY "SELECT system_identifier FROM pg_control_system()"

trop_status journal_fill(journal *j, trop_arena *arena, server *s, const knob_set *knobs,
                         bool needs_schema)
{
    unsigned long long noise;
    if (getentropy(&noise, sizeof noise) != 0)
        return trop_fail_on_file(TROP_FAILED, "get", "a random name");
    j->tag = trop_arena_print(arena, TAG_PREFIX "%016llx", noise);
    j->schema = needs_schema ? j->tag : NULL;
    TROP_TRY(ask(arena, s, SYSTEM_ID_QUERY, NULL, &j->system_id));
    j->database = trop_arena_print(arena, "%s", PQdb(s->link));
    TROP_TRY(ask(arena, s, VALUE_QUERY, "port", &j->port));
    TROP_TRY(ask(arena, s, VALUE_QUERY, "data_directory", &j->data_folder));
    if (!server_is_local(s) || !auto_conf_is_in_reach(j))
        j->data_folder = NULL;
    for (j->count = 0; j->count < knobs->count; j->count++) {
        original *o = &j->originals[j->count];
        o->name = knobs->list[j->count].name;
        TROP_TRY(ask(arena, s, VALUE_QUERY, o->name, &o->value));
        TROP_TRY(ask(arena, s, ENTRY_QUERY, o->name, &o->entry));
    }
    return TROP_OK;
}

static void put(trop_arena *arena, trop_yaml *node, const char *key, const char *text)
{
    if (text)
        trop_yaml_add_text(arena, node, key, text);
}

static const char *get(const trop_yaml *node, const char *key)
{
    node = trop_yaml_get(node, key);
    return node ? node->text : NULL;
}

trop_status journal_save(const journal *j, const server *s, const char *folder)
{
    trop_arena arena = {0};
    trop_yaml *root = folder_new_yaml(&arena);
    put(&arena, root, "cluster", s->cluster);
    put(&arena, root, "dsn", s->dsn.text);
    put(&arena, root, "restart_command", s->restart_command);
    put(&arena, root, "system_id", j->system_id);
    put(&arena, root, "port", j->port);
    put(&arena, root, "database", j->database);
    put(&arena, root, "data_folder", j->data_folder);
    put(&arena, root, "tag", j->tag);
    put(&arena, root, "schema", j->schema);
    trop_yaml *originals = trop_yaml_add_mapping(&arena, root, "originals");
    for (const original *o = j->originals; o < j->originals + j->count; o++) {
        trop_yaml *node = trop_yaml_add_mapping(&arena, originals, o->name);
        put(&arena, node, "value", o->value);
        put(&arena, node, "entry", o->entry);
    }
    trop_status status = arena.status;
    if (status == TROP_OK)
        status = trop_yaml_save(path_in(folder, JOURNAL_FILE).text, root);
    trop_arena_free(&arena);
    return status;
}

trop_status journal_load(journal *j, server *s, trop_arena *arena, const char *folder)
{
    path file = path_in(folder, JOURNAL_FILE);
    const trop_yaml *root;
    TROP_TRY(folder_load_yaml(arena, file.text, &root));
    *s = (server){{get(root, "dsn")},
                  get(root, "cluster"),
                  get(root, "restart_command"),
                  trop_arena_print(arena, "%s/" RESTART_LOG, folder)};
    *j = (journal){get(root, "system_id"),   get(root, "port"), get(root, "database"),
                   get(root, "data_folder"), get(root, "tag"),  get(root, "schema")};
    const trop_yaml *originals = trop_yaml_get(root, "originals");
    bool is_whole = s->cluster ||
                    (s->dsn.text && j->system_id && j->port && j->database && j->tag && originals);
    for (const trop_yaml *n = originals ? originals->first : NULL; n && is_whole; n = n->next) {
        is_whole = j->count < MOST_KNOBS && n->key && get(n, "value");
        if (is_whole)
            j->originals[j->count++] = (original){n->key, get(n, "entry"), get(n, "value")};
    }
    if (!is_whole || (j->schema && strncmp(j->schema, TAG_PREFIX, strlen(TAG_PREFIX)) != 0))
        return trop_fail(TROP_BAD_INPUT, "%s is damaged; undo what it lists by hand", file.text);
    return arena->status;
}

trop_status journal_check_server(const journal *j, server *s)
{
    trop_phrase id, port;
    TROP_TRY(link_ask(s->link, SYSTEM_ID_QUERY, NULL, &id));
    TROP_TRY(link_ask(s->link, VALUE_QUERY, TROP_WORDS("port"), &port));
    if (strcmp(id.text, j->system_id) != 0 || strcmp(port.text, j->port) != 0)
        return trop_fail(TROP_BAD_INPUT, "this is not the server that was tuned; check the DSN");
    if (strcmp(PQdb(s->link), j->database) != 0)
        return trop_fail(TROP_BAD_INPUT, "the run was in the database %s; check the DSN",
                         j->database);
    return TROP_OK;
}

static bool is_of_same_server(const journal *j, const char *file)
{
    trop_arena arena = {0};
    const trop_yaml *root;
    bool is_same = trop_yaml_load(&arena, file, &root) == TROP_OK && get(root, "system_id") &&
                   get(root, "port") && strcmp(get(root, "system_id"), j->system_id) == 0 &&
                   strcmp(get(root, "port"), j->port) == 0;
    trop_arena_free(&arena);
    return is_same;
}

trop_status journal_check_none_pending(const journal *j, trop_arena *arena, const char *folder)
{
    const char **others;
    TROP_TRY(pending_find(arena, folder, &others));
    for (; *others; others++)
        if (is_of_same_server(j, path_in(*others, JOURNAL_FILE).text))
            return trop_fail(TROP_BAD_INPUT,
                             "an earlier run has not put this server's settings back; first run "
                             "tropism-pgtune --restore %s",
                             *others);
    return TROP_OK;
}
