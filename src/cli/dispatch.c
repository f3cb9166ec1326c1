/* Runs one command line, and puts the process back as it found it. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/command.h"

enum { EXIT_INTERRUPTED = 130 };

const trop_subcommand *const trop_subcommands[] = {
    &trop_train_command,  &trop_resume_command,  &trop_eval_command,    &trop_act_command,
    &trop_export_command, &trop_import_command,  &trop_plot_command,    &trop_explain_command,
    &trop_sweep_command,  &trop_collect_command, &trop_inspect_command, &trop_convert_command,
    &trop_check_command,  &trop_list_command,    &trop_help_command,    NULL};

trop_status trop_find_subcommand(const char *name, const trop_subcommand **out)
{
    trop_suggestion suggestion = {.given = name};
    for (int i = 0; (*out = trop_subcommands[i]); i++) {
        if (trop_same_name(name, (*out)->name))
            return TROP_OK;
        trop_suggestion_offer(&suggestion, (*out)->name);
    }
    if (trop_suggestion_is_close(&suggestion))
        return trop_fail(TROP_BAD_INPUT, "there is no command \"%s\"; did you mean \"%s\"?", name,
                         suggestion.nearest);
    return trop_fail(TROP_BAD_INPUT, "there is no command \"%s\"; tropism help lists them", name);
}

static trop_status dispatch(trop_command *command, int argc, char **argv)
{
    bool json, help, version;
    TROP_TRY(trop_parse_arguments(command, argc - 1, argv + 1));
    TROP_TRY(trop_take_switch(command, "json", &json));
    TROP_TRY(trop_take_switch(command, "help", &help));
    TROP_TRY(trop_take_switch(command, "version", &version));
    if (json && !(command->json = json_object()))
        return trop_fail(TROP_FAILED, "out of memory");
    if (version) {
        trop_put_text(command, "version", trop_version());
        if (!json)
            fprintf(command->out, "tropism %s\n", trop_version());
        return TROP_OK;
    }
    command->subcommand = &trop_help_command;
    if (help)
        return trop_help_command.run(command);
    if (command->word_count == 0)
        return trop_fail(TROP_BAD_INPUT, "say what to do, as in: tropism train sac Pendulum-v1\n"
                                         "tropism help lists the commands");

    TROP_TRY(trop_find_subcommand(*command->words++, &command->subcommand));
    const trop_subcommand *subcommand = command->subcommand;
    if (--command->word_count < subcommand->fewest_words)
        return trop_fail(TROP_BAD_INPUT, "%s needs more\nusage: tropism %s %s", subcommand->name,
                         subcommand->name, subcommand->arguments);
    if (command->word_count > subcommand->most_words)
        return trop_fail(TROP_BAD_INPUT, "\"%s\" is one word too many\nusage: tropism %s %s",
                         command->words[subcommand->most_words], subcommand->name,
                         subcommand->arguments);
    return subcommand->run(command);
}

static bool is_untold_failure(trop_status status)
{
    return status != TROP_OK && *trop_last_error();
}

static trop_status run(trop_command *command, int argc, char **argv)
{
    trop_status status = dispatch(command, argc, argv);
    if (is_untold_failure(status))
        trop_put_text(command, "error", trop_last_error());
    if (json_object_size(command->json) > 0) {
        json_dumpf(command->json, command->out, JSON_REAL_PRECISION(9));
        fputc('\n', command->out);
    }
    /* A reader that has seen enough, such as head, is no failure. */
    if ((fflush(command->out) != 0 || ferror(command->out)) && errno != EPIPE && status == TROP_OK)
        return trop_fail(TROP_FAILED, "could not write the result: %s", strerror(errno));
    return status;
}

int trop_main(int argc, char **argv, const trop_host *host)
{
    if (host && (host->version < 1 || host->version > TROP_HOST_VERSION)) {
        fprintf(stderr, "tropism: its host is of version %d, not %d; install the two together\n",
                (int)host->version, TROP_HOST_VERSION);
        return TROP_BAD_INPUT;
    }

    trop_take_signals();
    trop_host careful;
    if (host) {
        careful = (trop_host){TROP_HOST_VERSION, (void *)host, host->provider,
                              host->serve ? trop_serve_keeping_signals : NULL,
                              host->version >= 2 ? host->cluster : NULL};
        host = &careful;
    }

    /* Whatever an environment prints must not mix with the results. */
    fflush(stdout);
    trop_command command = {.host = host,
                            .provider = host ? host->provider : NULL,
                            .out = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3), "w")};
    trop_status status = trop_fail(TROP_FAILED, "standard output is closed");
    if (command.out) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
        status = run(&command, argc, argv);
        fflush(stdout);
        dup2(fileno(command.out), STDOUT_FILENO);
        fclose(command.out);
    }
    if (is_untold_failure(status))
        trop_print(stderr, "tropism: %s\n", trop_last_error());

    json_decref(command.json);
    trop_arena_free(&command.arena);
    trop_give_back_signals();
    return status == TROP_INTERRUPTED ? EXIT_INTERRUPTED : (int)status;
}
