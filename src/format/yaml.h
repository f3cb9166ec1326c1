/* YAML as a tree of text. Scalars are not typed: the option that receives one parses it. */
#ifndef TROP_FORMAT_YAML_H
#define TROP_FORMAT_YAML_H

#include <stdbool.h>

#include "base/arena.h"

enum {
    TROP_YAML_MOST_BYTES = 4 << 20, /* Of the file, and of its text with every alias expanded. */
    TROP_YAML_MOST_PERCENT_SIGNS = 4096,
    TROP_YAML_MOST_DEPTH = 32,
    TROP_YAML_MOST_NAMES = 1024,  /* Keys in one mapping, and anchors. */
    TROP_YAML_MOST_NODES = 200000 /* With every alias expanded. */
};

typedef enum { TROP_YAML_SCALAR, TROP_YAML_SEQUENCE, TROP_YAML_MAPPING } trop_yaml_kind;

/* Walk a mapping or a sequence with: for (const trop_yaml *n = node->first; n; n = n->next). */
typedef struct trop_yaml trop_yaml;
struct trop_yaml {
    trop_yaml_kind kind;
    const char *key;  /* NULL unless the parent is a mapping. */
    const char *text; /* NULL unless this is a scalar. */
    bool is_quoted;   /* So "null" or "1" in quotes is known to be text. */
    int line;         /* From 1: of the key if there is one. 0 if the node was not read. */
    int count;
    trop_yaml *first, *last, *next;
};

/* Reads one document; an empty one is an empty mapping. Aliases are expanded. "<<" merges
 * mappings in, after the mapping's own keys, which win. Standard tags such as !!float are ignored
 * and others refused, as are repeated keys. A refusal is TROP_BAD_INPUT, with line and cause. */
trop_status trop_yaml_load(trop_arena *arena, const char *path, const trop_yaml **root);
/* The same from text, which messages call `name`. */
trop_status trop_yaml_parse(trop_arena *arena, const char *name, const char *text,
                            const trop_yaml **root);

/* NULL if node is NULL, is not a mapping or lacks the key. */
const trop_yaml *trop_yaml_get(const trop_yaml *node, const char *key);

/* Each makes a node at the end of parent, or a root if that is NULL, and copies key and text. The
 * key is NULL except in a mapping. Without memory they give NULL: check arena->status once. */
trop_yaml *trop_yaml_add_mapping(trop_arena *arena, trop_yaml *parent, const char *key);
trop_yaml *trop_yaml_add_sequence(trop_arena *arena, trop_yaml *parent, const char *key);
trop_yaml *trop_yaml_add_text(trop_arena *arena, trop_yaml *parent, const char *key,
                              const char *text);

/* Puts a node that is in no other list at the end of parent. */
void trop_yaml_append(trop_yaml *parent, trop_yaml *node);

/* Writes atomically. Any UTF-8 text reads back the same; other bytes are TROP_BAD_INPUT. */
trop_status trop_yaml_save(const char *path, const trop_yaml *root);

#endif
