#include "base/text.h"
#include "cli/command.h"

static void print_overview(trop_command *command)
{
    json_object_set_new(command->json, "commands", json_array());
    if (!command->json)
        trop_print(command->out, "tropism %s: deep reinforcement learning\n\n", trop_version());
    for (const trop_subcommand *const *s = trop_subcommands; *s; s++) {
        if (command->json)
            json_array_append_new(json_object_get(command->json, "commands"),
                                  json_string((*s)->name));
        else
            trop_print(command->out, "  tropism %s %s\n      %s\n", (*s)->name, (*s)->arguments,
                       (*s)->summary);
    }
    if (!command->json)
        trop_print(command->out,
                   "\nWith --json, a command prints only one JSON object on standard output;\n"
                   "if it fails, that has an \"error\".\n"
                   "Exit status: 0 done, 1 failed, 2 bad usage or input, 130 interrupted.\n"
                   "To start: tropism train sac Pendulum-v1\n");
}

static void print_usage(trop_command *command, const trop_subcommand *s)
{
    trop_put_text(command, "command", s->name);
    trop_put_text(command, "arguments", s->arguments);
    trop_put_text(command, "summary", s->summary);
    if (!command->json)
        trop_print(command->out, "usage: tropism %s %s\n%s\n\n%s\n", s->name, s->arguments,
                   s->summary, s->flags);
}

static trop_status print_options(trop_command *command, const char *algorithm)
{
    trop_options *options;
    TROP_TRY(trop_options_create(algorithm, &options));
    json_object_set_new(command->json, "options", json_array());
    if (!command->json)
        trop_print(command->out,
                   "Options of %s, with their defaults. A task's preset changes some of them.\n\n",
                   algorithm);
    const trop_option_info *o;
    for (size_t i = 0; (o = trop_options_describe(options, i)); i++) {
        char flag[64] = "";
        for (const char *c = o->name; *c; c++)
            trop_append(flag, sizeof flag, "%c", *c == '_' ? '-' : *c);
        if (command->json)
            json_array_append_new(json_object_get(command->json, "options"),
                                  json_pack("{s:s, s:s, s:s, s:s}", "name", o->name, "default",
                                            o->fallback, "accepts", o->accepts, "help", o->help));
        else
            trop_print(command->out, "  --%s %s\n      %s.\n      Takes %s.\n", flag, o->fallback,
                       o->help, o->accepts);
    }
    trop_options_free(options);
    return TROP_OK;
}

static bool is_slip_for_a_command(const char *word)
{
    trop_suggestion suggestion = {.given = word};
    for (const trop_subcommand *const *s = trop_subcommands; *s; s++)
        trop_suggestion_offer(&suggestion, (*s)->name);
    const char *command = suggestion.nearest;
    trop_item algorithm;
    for (size_t i = 0; trop_list(TROP_ALGORITHMS, i, &algorithm); i++)
        trop_suggestion_offer(&suggestion, algorithm.name);
    return suggestion.nearest == command && trop_suggestion_is_close(&suggestion);
}

/* Also serves --help, where the words are the whole command line. */
static trop_status run_command(trop_command *command)
{
    const trop_subcommand *topic;
    if (command->word_count == 0) {
        print_overview(command);
    } else if (trop_find_subcommand(command->words[0], &topic) != TROP_OK) {
        return is_slip_for_a_command(command->words[0]) ? TROP_BAD_INPUT
                                                        : print_options(command, command->words[0]);
    } else if (topic == &trop_train_command && command->words[1]) {
        return print_options(command, command->words[1]);
    } else {
        print_usage(command, topic);
    }
    return TROP_OK;
}

const trop_subcommand trop_help_command = {"help",
                                           "[ALGO|COMMAND]",
                                           "Show an algorithm's options, or a command's flags",
                                           "  --json               The same as one JSON object",
                                           0,
                                           1,
                                           run_command};
