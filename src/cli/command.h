/* What the subcommands share: the parsed command line, and where results go. */
#ifndef TROP_CLI_COMMAND_H
#define TROP_CLI_COMMAND_H

#include <jansson.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/option.h"
#include "base/text.h"
#include "tropism/cli.h"
#include "tropism/tropism.h"

typedef struct {
    const char *name;  /* Without its dashes. */
    const char *value; /* NULL if it was given none. */
    bool is_taken;
} trop_flag;

typedef struct trop_command trop_command;

typedef struct {
    const char *name;
    const char *arguments;
    const char *summary;
    const char *flags; /* A line of help for each. */
    int fewest_words, most_words;
    trop_status (*run)(trop_command *command);
} trop_subcommand;

struct trop_command {
    trop_arena arena;
    const trop_subcommand *subcommand;
    char **arguments; /* As they were given, without the program's name. */
    int argument_count;
    const char **words; /* Those after the subcommand's name, then NULLs. */
    int word_count;
    trop_flag *flags;
    int flag_count;
    bool is_one_of_seeds;
    const trop_host *host;             /* May be NULL, */
    const trop_env_provider *provider; /* and so may its provider. */

    FILE *out;    /* For results; messages and progress go to standard error. */
    json_t *json; /* NULL without --json; else the one object to print in their place. */
};

extern const trop_subcommand trop_train_command, trop_resume_command, trop_eval_command,
    trop_act_command, trop_export_command, trop_import_command, trop_plot_command,
    trop_explain_command, trop_sweep_command, trop_collect_command, trop_inspect_command,
    trop_convert_command, trop_check_command, trop_list_command, trop_help_command;
extern const trop_subcommand *const trop_subcommands[]; /* Ends with NULL. */

trop_status trop_find_subcommand(const char *name, const trop_subcommand **out);

/* Splits arguments into words and flags: "--name value", "--name=value" or "--name". */
trop_status trop_parse_arguments(trop_command *command, int count, char **arguments);

/* The last flag of this name, without taking it; or NULL. */
const trop_flag *trop_peek_flag(const trop_command *command, const char *name);

/* Each takes a flag, the last if it was given twice. Absent, it is NULL or the option's default. */
trop_status trop_take_option(trop_command *command, const trop_option *option, void *value);
trop_status trop_take_text(trop_command *command, const char *name, const char **value);
trop_status trop_take_switch(trop_command *command, const char *name, bool *value);
trop_status trop_take_seed(trop_command *command, uint64_t *seed);
/* The path of a file to write, which must have this ending: so a slip cannot replace an input. */
trop_status trop_take_output(trop_command *command, const char *name, const char *ending,
                             const char **path);

/* Each gives a list that ends with NULL: the value of every flag of this name; and NAME=VALUE for
 * every flag that has not been taken, with `bare` for a value that is missing. */
trop_status trop_take_all(trop_command *command, const char *name, const char *const **out);
trop_status trop_take_rest(trop_command *command, const char *bare, const char *const **out);

/* The arguments in `earlier`, which may be NULL, as each --env-arg changes or adds to them. */
trop_status trop_take_env_args(trop_command *command, const char *const *earlier,
                               const char *const **out);

/* Reads the words RUN|random [ENV], and --env-arg. *policy stays NULL for the random agent. */
trop_status trop_take_player(trop_command *command, trop_policy **policy, trop_env_source *env);

/* Fails if a flag has not been taken. */
trop_status trop_refuse_other_flags(const trop_command *command);

/* Whether a path or an address is given: it is neither NULL nor "none". */
static inline bool trop_is_named(const char *value)
{
    return value && !trop_same_name(value, "none");
}

/* A run's folder as a user would have to type it. */
const char *trop_shell_word(trop_arena *arena, const char *text);

/* Makes runs/ALGORITHM-ENVIRONMENT-N, for the first N that no other run has made. */
trop_status trop_make_new_folder(trop_command *command, const char *algorithm, const char *env_id,
                                 const char **out);

/* Between these two, SIGINT, SIGTERM and SIGHUP only request a stop, and SIGPIPE is ignored. */
void trop_take_signals(void);
void trop_give_back_signals(void);
bool trop_is_stop_requested(void);
/* Calls the `serve` of a trop_host, which may handle signals itself for as long as that takes. */
trop_status trop_serve_keeping_signals(void *host, const char *job, const char *request,
                                       const char **reply);

/* In JSON, a number that is not finite is null. */
json_t *trop_json_floats(const float *values, int count);
/* Adds to the JSON result, if there is one. */
void trop_put_number(trop_command *command, const char *key, double value);
void trop_put_count(trop_command *command, const char *key, int64_t value);
void trop_put_text(trop_command *command, const char *key, const char *value);
/* Without --json, prints it instead. */
void trop_put_score(trop_command *command, const trop_score *score);
/* The `report` of a trop_finding_sink whose user is the command. The JSON has a list "findings". */
void trop_put_finding(void *user, const trop_finding *finding);

/* fprintf for whole lines of prose: on a terminal, it breaks long ones between words. */
void trop_print(FILE *out, const char *format, ...) TROP_PRINTF(2, 3);

/* How many decimals of a return are worth showing. */
int trop_decimals(double value);

/* In three digits, as 950, 12.5k or 3.00M. */
trop_numeral trop_short_count(double count);

#endif
