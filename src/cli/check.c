#include "cli/command.h"

static trop_status run_command(trop_command *command)
{
    trop_env_source env = {command->words[0], .provider = command->provider};
    TROP_TRY(trop_take_env_args(command, NULL, &env.args));
    TROP_TRY(trop_refuse_other_flags(command));
    json_object_set_new(command->json, "findings", json_array());
    trop_check_summary summary;
    trop_status status =
        trop_env_check(&env, (trop_finding_sink){trop_put_finding, command}, &summary);
    if (status == TROP_OK && trop_is_stop_requested())
        status = trop_fail(TROP_INTERRUPTED, "interrupted");
    if (status != TROP_OK) {
        json_object_clear(command->json);
        return status;
    }
    trop_put_count(command, "errors", summary.errors);
    trop_put_count(command, "warnings", summary.warnings);
    if (!command->json)
        trop_print(command->out, "%s: %d error%s and %d warning%s in %lld steps\n", env.id,
                   summary.errors, summary.errors == 1 ? "" : "s", summary.warnings,
                   summary.warnings == 1 ? "" : "s", (long long)summary.steps);
    return summary.errors ? trop_fail(TROP_FAILED, "%s did not pass the check", env.id) : TROP_OK;
}

const trop_subcommand trop_check_command = {
    "check",
    "ENV",
    "Look for the usual mistakes in an environment",
    "  --env-arg KEY=VALUE  An argument for the environment; may be repeated",
    1,
    1,
    run_command};
