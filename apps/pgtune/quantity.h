/* Numbers with PostgreSQL's units, and amounts that depend on the machine. */
#ifndef PGTUNE_QUANTITY_H
#define PGTUNE_QUANTITY_H

#include "base/text.h"
#include "machine.h"

typedef enum { PLAIN, BYTES, MICROSECONDS } dimension;

typedef struct {
    double value;
    dimension dimension;
} quantity;

/* Such as "1.5", "64MB", "200 ms", or a unit as pg_settings gives it: "8kB", "s". */
bool quantity_parse(const char *text, quantity *out);

/* Those, `memory`, `cores` and `clients`, joined by * and /. */
bool quantity_evaluate(const char *text, const machine *m, quantity *out);

/* To two digits, in a unit that suits its size. */
quantity quantity_round(quantity q);

/* In the largest unit that loses nothing. */
trop_numeral quantity_text(quantity q);

#endif
