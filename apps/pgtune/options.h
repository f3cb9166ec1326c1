/* The command line, and the part of it that a run keeps for resuming. */
#ifndef PGTUNE_OPTIONS_H
#define PGTUNE_OPTIONS_H

#include <stdio.h>

#include "base/settings.h"

/* Fixed when a run starts. Empty text and 0 stand for the default that the help gives. */
#define KEPT_OPTIONS(X) \
    X(TEXT, setup, "", 0, 0, "SQL that makes the workload's tables, run once by psql") \
    X(REAL, scale, "1", 0.001, 1e4, "Size of a bundled mix's data; :scale in your own SQL") \
    X(INT, clients, "0", 0, 1000, "Sessions at once; by default 1 a core, or 4 for pgbench") \
    X(REAL, seconds, "5", 0.05, 86400, "Length of a trial; its first fifth only warms up") \
    X(CHOICE, method, "sac", "sac|td3|ddpg|random|ends", 0, \
      "Who chooses settings; ends tries the two ends of all ranges") \
    X(INT, seed, "0", 0, 9e15, "Of the tuner's random choices") \
    X(TEXT, memory, "", 0, 0, "The server's memory, such as 16GB; by default this machine's") \
    X(INT, cores, "0", 0, 4096, "The server's cores; by default those that may be used here") \
    X(BOOL, allow_writes, "false", 0, 0, "Let your SQL change data on your server") \
    X(TEXT, restart_command, "", 0, 0, "Restarts your server, for the knobs that need that")

/* Kept too, but a resumed run may be given others. */
#define CHANGEABLE_OPTIONS(X) \
    X(TEXT, dsn, "", 0, 0, "Your staging server, as libpq names it; by default a throwaway") \
    X(INT, trials, "60", 0, 10000, "Settings to try, in all") \
    X(INT, candidates, "3", 1, 16, "How many of the best are measured again") \
    X(INT, rounds, "10", 0, 1000, "How often, each time beside the baseline; 0 confirms nothing")

#define PASSING_OPTIONS(X) \
    X(TEXT, knobs, "", 0, 0, "A YAML catalogue, in place of the bundled one") \
    X(BOOL, print_knobs, "false", 0, 0, "Print the bundled catalogue, to edit") \
    X(TEXT, out, "", 0, 0, "Folder for the run; by default runs/pgtune-N") \
    X(BOOL, resume, "false", 0, 0, "Go on with the run that is named next") \
    X(BOOL, restore, "false", 0, 0, "Undo what the named run left when killed, or all in runs/") \
    X(BOOL, yes, "false", 0, 0, "Change your server without asking") \
    X(BOOL, json, "false", 0, 0, "Print the result as one JSON object") \
    X(BOOL, help, "false", 0, 0, "Print this") \
    X(BOOL, version, "false", 0, 0, "Print the version")

enum { SAC, TD3, DDPG, RANDOM_SEARCH, ENDS };
enum { MOST_LISTED = 128 }; /* As many scripts as pgbench takes. */

typedef struct {
    const char *items[MOST_LISTED];
    int count;
} word_list;

typedef struct {
    KEPT_OPTIONS(TROP_OPTION_FIELD)
    CHANGEABLE_OPTIONS(TROP_OPTION_FIELD)
    PASSING_OPTIONS(TROP_OPTION_FIELD)
    word_list workload, freeze, trade_durability, warm_start, compare;
    trop_settings as_text;
} options;

/* Blanks the DSN in `words`, where ps would show it. With --resume, adds what the run kept. */
trop_status options_parse(options *o, trop_arena *arena, int count, char **words);

trop_status options_set(options *o, const char *name, const char *text);

/* The DSN must have been set to one without its password. */
trop_status options_save(const options *o, const char *file);

void options_print_help(FILE *out);

bool is_listed(const word_list *list, const char *name);

#endif
