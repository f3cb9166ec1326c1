#include "counters.h"

#include <stdlib.h>

const char *const counter_names[COUNTERS] = {
    "blocks_hit",   "blocks_read", "rows_scanned", "rows_fetched", "rows_inserted",
    "rows_changed", "seq_scans",   "index_scans",  "temp_kb",      "wal_bytes"};

trop_status counters_read(server *s, double *totals)
{
    PGresult *result;
    TROP_TRY(link_query(
        s->link,
        "SELECT blks_hit, blks_read, tup_returned, tup_fetched, tup_inserted, "
        "tup_updated + tup_deleted, seq, idx, temp_bytes / 1024, "
        "CASE WHEN NOT pg_is_in_recovery() THEN pg_current_wal_insert_lsn() - '0/0' END "
        "FROM pg_stat_database, "
        "(SELECT sum(seq_scan) AS seq, sum(idx_scan) AS idx FROM pg_stat_user_tables) AS tables "
        "WHERE datname = current_database()",
        NULL, &result));
    for (int i = 0; i < COUNTERS; i++)
        totals[i] = PQntuples(result) ? strtod(PQgetvalue(result, 0, i), NULL) : 0;
    PQclear(result);
    return TROP_OK;
}
