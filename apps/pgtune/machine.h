/* What the knobs' ranges are fitted to. */
#ifndef PGTUNE_MACHINE_H
#define PGTUNE_MACHINE_H

typedef struct {
    double memory; /* In bytes. */
    int cores, clients;
} machine;

/* What this process may use, within its affinity and its control groups' limits. */
double usable_memory(void);
int usable_cores(void);

#endif
