/* The YAML file that says which knobs to turn, and how far. */
#ifndef PGTUNE_CATALOGUE_H
#define PGTUNE_CATALOGUE_H

#include "format/yaml.h"
#include "quantity.h"

enum { MOST_KNOBS = 64 };

typedef struct {
    const char *name;
    int line;
    bool is_frozen, is_linear;
    const trop_yaml *choices; /* NULL for a number. */
    quantity least, most;
} catalogue_entry;

typedef struct {
    const char *name; /* For messages. */
    catalogue_entry entries[MOST_KNOBS];
    int count;
} catalogue;

trop_status catalogue_parse(trop_arena *arena, const char *name, const char *text, const machine *m,
                            catalogue *out);

#endif
