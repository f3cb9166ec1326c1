/* The keys of RL Zoo's files that differ from our options in name or in form. */
#ifndef TROP_RUN_ZOO_H
#define TROP_RUN_ZOO_H

#include "run/config_reader.h"

extern const trop_config_rule trop_zoo_rules[];

#endif
