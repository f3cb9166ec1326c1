#include "catalogue.h"

#include <math.h>

#include "base/option.h"

#define REFUSE(c, node, format, ...) \
    trop_fail(TROP_BAD_INPUT, "%s, line %d: " format, (c)->name, (node)->line, __VA_ARGS__)

/* A list stands for its smallest amount. */
static trop_status read_bound(const catalogue *c, const trop_yaml *node, const machine *m,
                              quantity *out)
{
    bool is_list = node->kind == TROP_YAML_SEQUENCE && node->first;
    for (const trop_yaml *n = is_list ? node->first : node; n; n = is_list ? n->next : NULL) {
        quantity q;
        if (!n->text || !quantity_evaluate(n->text, m, &q))
            return REFUSE(c, n,
                          "%s is \"%s\", but must be an amount such as 1.5, 64MB, 2 * cores "
                          "or memory / 8 / clients",
                          node->key, n->text ? n->text : "");
        bool is_first = n == node || n == node->first;
        if (!is_first && q.dimension != out->dimension)
            return REFUSE(c, n, "the amounts in %s have different units", node->key);
        if (is_first || q.value < out->value)
            *out = q;
    }
    return TROP_OK;
}

static trop_status read_choices(const catalogue *c, const trop_yaml *node, catalogue_entry *entry)
{
    bool is_list = node->kind == TROP_YAML_SEQUENCE && node->first;
    for (const trop_yaml *n = node->first; n; n = n->next)
        is_list &= n->text != NULL;
    entry->choices = node;
    return is_list ? TROP_OK : REFUSE(c, node, "%s must be a list, such as [off, on]", node->key);
}

static trop_status read_field(const catalogue *c, const trop_yaml *node, const machine *m,
                              catalogue_entry *entry)
{
    const char *text = node->text ? node->text : "";
    if (trop_same_name(node->key, "least"))
        return read_bound(c, node, m, &entry->least);
    if (trop_same_name(node->key, "most"))
        return read_bound(c, node, m, &entry->most);
    if (trop_same_name(node->key, "choices"))
        return read_choices(c, node, entry);
    if (trop_same_name(node->key, "frozen")) {
        if (trop_parse_truth("frozen", text, &entry->is_frozen))
            return REFUSE(c, node, "%s", trop_last_error());
        return TROP_OK;
    }
    if (!trop_same_name(node->key, "scale"))
        return REFUSE(c, node, "a knob has no \"%s\", only least, most, scale, choices and frozen",
                      node->key);
    entry->is_linear = trop_same_name(text, "linear");
    if (!entry->is_linear && !trop_same_name(text, "log"))
        return REFUSE(c, node, "scale is \"%s\", but must be log or linear", text);
    return TROP_OK;
}

static trop_status read_entry(catalogue *c, const trop_yaml *node, const machine *m)
{
    if (c->count == MOST_KNOBS)
        return REFUSE(c, node, "there may be at most %d knobs", MOST_KNOBS);
    for (int i = 0; i < c->count; i++)
        if (trop_same_name(c->entries[i].name, node->key))
            return REFUSE(c, node, "%s stands twice", node->key);
    catalogue_entry *entry = &c->entries[c->count++];
    *entry = (catalogue_entry){node->key, node->line, .least = {NAN}, .most = {NAN}};
    for (const trop_yaml *n = node->first; n && n->key; n = n->next)
        TROP_TRY(read_field(c, n, m, entry));
    int bounds = !isnan(entry->least.value) + !isnan(entry->most.value);
    if (!entry->is_frozen && bounds != (entry->choices ? 0 : 2))
        return REFUSE(c, node, "%s needs either least and most, or choices", node->key);
    return TROP_OK;
}

trop_status catalogue_parse(trop_arena *arena, const char *name, const char *text, const machine *m,
                            catalogue *out)
{
    const trop_yaml *root, *knobs = NULL;
    *out = (catalogue){name};
    TROP_TRY(trop_yaml_parse(arena, name, text, &root));
    for (const trop_yaml *n = root->first; n && n->key; n = n->next) {
        double format;
        if (trop_same_name(n->key, "knobs"))
            knobs = n;
        else if (!trop_same_name(n->key, "format"))
            return REFUSE(out, n, "\"%s\" is unknown; knobs go under \"knobs:\"", n->key);
        else if (!n->text || !trop_parse_number(n->text, &format) || format != 1)
            return REFUSE(out, n, "%s must be 1, which this release reads", n->key);
    }
    if (!knobs || knobs->kind != TROP_YAML_MAPPING)
        return trop_fail(TROP_BAD_INPUT,
                         "%s needs \"knobs:\", and under it each knob's name; --print-knobs shows "
                         "how",
                         name);
    for (const trop_yaml *n = knobs->first; n; n = n->next)
        TROP_TRY(read_entry(out, n, m));
    return TROP_OK;
}
