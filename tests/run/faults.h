/* Counts a program's allocations and its calls to the system, and makes one of them fail.
 * faults.c replaces malloc and its kin; tests/CMakeLists.txt sends the other calls there. */
#ifndef TESTS_RUN_FAULTS_H
#define TESTS_RUN_FAULTS_H

#include <stdbool.h>

typedef enum {
    OWN_ALLOCATION,
    LIBRARY_ALLOCATION, /* Inside libc, libyaml, Jansson or libcsv. */
    SYSTEM_CALL,        /* One that opens, maps or changes a file, or starts a thread. */
    CALL_KINDS
} call_kind;

enum { NO_FAULT = -1 };

/* The call stacks that have been failed, by their hashes. */
typedef struct {
    bool has[1 << 22];
} stack_set;

/* Counts from 0 again, on all threads, and fails the call of this kind that gets this number: with
 * ENOMEM if it is an allocation, else with EIO. Unless `tried` is NULL, it fails the first call
 * from there on whose stack is not in that set, and adds it. */
void plan_fault(call_kind kind, long number, stack_set *tried);
/* The number of the call that was failed, or NO_FAULT. */
long cancel_fault(void);
/* The stack of the last call that was failed, for addr2line. */
void print_fault(void);

long calls_made(call_kind kind);

typedef struct {
    long blocks, mappings, descriptors;
} holdings;

holdings held_now(void);

#endif
