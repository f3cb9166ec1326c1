#include "format/yaml.h"

#include <string.h>

const trop_yaml *trop_yaml_get(const trop_yaml *node, const char *key)
{
    if (!node || node->kind != TROP_YAML_MAPPING)
        return NULL;
    const trop_yaml *member = node->first;
    while (member && strcmp(member->key, key) != 0)
        member = member->next;
    return member;
}

static trop_yaml *add_node(trop_arena *arena, trop_yaml *parent, const char *key,
                           trop_yaml_kind kind, const char *text)
{
    trop_yaml *node = TROP_NEW(arena, trop_yaml, 1);
    if (!node)
        return NULL;
    node->kind = kind;
    node->key = key ? trop_arena_print(arena, "%s", key) : NULL;
    node->text = text ? trop_arena_print(arena, "%s", text) : NULL;
    if ((key && !node->key) || (text && !node->text))
        return NULL;
    if (parent)
        trop_yaml_append(parent, node);
    return node;
}

void trop_yaml_append(trop_yaml *parent, trop_yaml *node)
{
    node->next = NULL;
    *(parent->last ? &parent->last->next : &parent->first) = node;
    parent->last = node;
    parent->count++;
}

trop_yaml *trop_yaml_add_mapping(trop_arena *arena, trop_yaml *parent, const char *key)
{
    return add_node(arena, parent, key, TROP_YAML_MAPPING, NULL);
}

trop_yaml *trop_yaml_add_sequence(trop_arena *arena, trop_yaml *parent, const char *key)
{
    return add_node(arena, parent, key, TROP_YAML_SEQUENCE, NULL);
}

trop_yaml *trop_yaml_add_text(trop_arena *arena, trop_yaml *parent, const char *key,
                              const char *text)
{
    return add_node(arena, parent, key, TROP_YAML_SCALAR, text);
}
