/* The Python text in RL Zoo's files, such as "dict(net_arch=[64, 64])". It is parsed into the tree
 * that YAML would give, and never evaluated. */
#ifndef TROP_RUN_ZOO_LITERAL_H
#define TROP_RUN_ZOO_LITERAL_H

#include "format/yaml.h"

enum { TROP_LITERAL_MOST_BYTES = 4096, TROP_LITERAL_MOST_DEPTH = 8 };

/* Takes dict(key=...), {'key': ...}, lists, tuples, strings, numbers and dotted names. Anything
 * else, such as a call or a sum, is TROP_BAD_INPUT. */
trop_status trop_parse_literal(trop_arena *arena, const char *text, const trop_yaml **out);

#endif
