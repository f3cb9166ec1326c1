/* A server that is down cannot run ALTER SYSTEM, so its postgresql.auto.conf is mended directly. */
#ifndef PGTUNE_AUTO_CONF_H
#define PGTUNE_AUTO_CONF_H

#include "journal.h"

/* Whether the journal's data folder is that very server's, and may be written. */
bool auto_conf_is_in_reach(const journal *j);

/* Gives the journal's knobs their original entries, and keeps every other line. */
trop_status auto_conf_put_back(const journal *j);

#endif
