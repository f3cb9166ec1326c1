#include "cli/command.h"

static trop_status run_command(trop_command *command)
{
    static const trop_option what = {TROP_OPTION_CHOICE, "what to list",
                                     .choices = "algos|envs|devices"};
    static const char *const keys[] = {"algos", "envs", "devices"};
    int catalogue;
    bool checks = false;
    if (!command->words[0])
        return trop_fail(
            TROP_BAD_INPUT,
            "say what to list:\n"
            "  tropism list algos     the algorithms\n"
            "  tropism list envs      the built-in environments\n"
            "  tropism list devices   the devices, and which of them this machine has");
    TROP_TRY(trop_option_parse(&what, command->words[0], &catalogue));
    if (catalogue == TROP_DEVICES)
        TROP_TRY(trop_take_switch(command, "check", &checks));
    TROP_TRY(trop_refuse_other_flags(command));

    json_object_set_new(command->json, keys[catalogue], json_array());
    int failures = 0;
    trop_item item;
    for (size_t i = 0; trop_list((trop_catalogue)catalogue, i, &item); i++) {
        const char *verdict = NULL;
        if (checks) {
            /* A device that is absent is bad input. One that fails as it opens is a failure. */
            trop_status status = trop_check_device(item.name);
            failures += status == TROP_FAILED;
            if (item.is_available)
                verdict = status ? trop_last_error() : "every op agrees with the reference";
        }
        if (command->json)
            json_array_append_new(json_object_get(command->json, keys[catalogue]),
                                  json_pack("{s:s, s:s, s:b, s:s*}", "name", item.name, "summary",
                                            item.summary, "available", item.is_available, "check",
                                            verdict));
        else
            trop_print(command->out, "%-*s  %s%s%s\n", catalogue == TROP_ENVIRONMENTS ? 24 : 12,
                       item.name, item.summary, verdict ? "; " : "", verdict ? verdict : "");
    }
    if (catalogue == TROP_ENVIRONMENTS && !command->json)
        trop_print(stderr,
                   "ENV may also be the path of your own .so or, with the Python package, any "
                   "Gymnasium id.\n");
    return failures ? trop_fail(TROP_FAILED, "a device did not pass the check") : TROP_OK;
}

const trop_subcommand trop_list_command = {
    "list",
    "algos|envs|devices",
    "Show the algorithms, the built-in environments or the devices",
    "  --check              With devices: run every op on each, against the reference",
    0,
    1,
    run_command};
