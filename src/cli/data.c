#include "cli/data.h"

#include <libgen.h>
#include <limits.h>
#include <string.h>

#include "base/text.h"
#include "format/file.h"

trop_status trop_open_named_data(trop_command *command, trop_dataset **out)
{
    trop_env_source env = {.provider = command->provider};
    trop_dataset_source source = {command->words, .host = command->host};
    TROP_TRY(trop_take_all(command, "data-arg", &source.args));
    TROP_TRY(trop_take_text(command, "env", &env.id));
    TROP_TRY(trop_take_env_args(command, NULL, &env.args));
    TROP_TRY(trop_refuse_other_flags(command));
    if (*env.args && !env.id)
        return trop_fail(TROP_BAD_INPUT, "--env-arg needs --env, the environment that it is for");
    source.env = env.id ? &env : NULL;
    TROP_TRY(trop_dataset_open(&source, out));
    trop_print(stderr, "%s", trop_dataset_describe(*out)->notes);
    return trop_is_stop_requested() ? trop_fail(TROP_INTERRUPTED, "interrupted") : TROP_OK;
}

trop_status trop_prepare_dataset_file(const char *path, bool overwrite)
{
    static const char *const others[] = {".csv", ".tsv", ".h5", ".hdf5", ".npz"};
    for (int i = 0; i < TROP_COUNT(others); i++)
        if (trop_has_ending(path, others[i]))
            return trop_fail(TROP_BAD_INPUT,
                             "--out is \"%s\", but a dataset is no %s file; name it like "
                             "steps.safetensors",
                             path, others[i]);
    if (!overwrite && trop_path_exists(path))
        return trop_fail(TROP_BAD_INPUT, "%s exists; name another file, or add --overwrite", path);
    char folder[PATH_MAX] = "";
    trop_append(folder, sizeof folder, "%s", path);
    return trop_make_folders(dirname(folder));
}

trop_status trop_write_dataset(trop_command *command, const trop_dataset *dataset, const char *path)
{
    TROP_TRY(trop_dataset_save(dataset, path));
    const trop_dataset_info *info = trop_dataset_describe(dataset);
    trop_put_text(command, "dataset", path);
    trop_put_count(command, "transitions", info->transitions);
    trop_put_count(command, "episodes", info->episodes);
    trop_put_number(command, "return_mean", info->return_mean);
    if (!command->json)
        trop_print(command->out, "wrote %s: %lld transitions in %lld episode%s, mean return %.*f\n",
                   path, (long long)info->transitions, (long long)info->episodes,
                   info->episodes == 1 ? "" : "s", trop_decimals(info->return_mean),
                   info->return_mean);
    return TROP_OK;
}
