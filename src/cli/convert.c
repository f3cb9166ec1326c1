#include <limits.h>
#include <unistd.h>

#include "cli/data.h"
#include "cli/host.h"
#include "format/spool.h"

enum { AS_TROPISM, AS_MINARI };

static const trop_job minari_job = {"write_minari", "convert --format minari", "minari"};

static trop_status write_minari(trop_command *command, const trop_dataset *dataset, const char *out,
                                bool overwrite)
{
    trop_temporary_name file;
    int descriptor;
    TROP_TRY(trop_make_temporary(&file, &descriptor));
    close(descriptor);
    trop_status status = trop_dataset_save(dataset, file.text);
    if (status == TROP_OK)
        status = trop_ask_host(
            command, &minari_job,
            json_pack("{s:s, s:s, s:b}", "dataset", file.text, "out", out, "overwrite", overwrite));
    unlink(file.text);
    return status;
}

static trop_status convert(trop_command *command, trop_dataset **dataset)
{
    static const trop_option format_option = {TROP_OPTION_CHOICE, "format", "tropism",
                                              .choices = "tropism|minari"};
    const char *out;
    bool overwrite;
    int format;
    TROP_TRY(trop_take_option(command, &format_option, &format));
    TROP_TRY(trop_take_text(command, "out", &out));
    TROP_TRY(trop_take_switch(command, "overwrite", &overwrite));
    if (!out)
        return trop_fail(TROP_BAD_INPUT, "convert needs --out, as in: --out steps.safetensors");
    if (format == AS_TROPISM)
        TROP_TRY(trop_prepare_dataset_file(out, overwrite));
    TROP_TRY(trop_open_named_data(command, dataset));
    return format == AS_MINARI ? write_minari(command, *dataset, out, overwrite)
                               : trop_write_dataset(command, *dataset, out);
}

static trop_status run_command(trop_command *command)
{
    trop_dataset *dataset = NULL;
    trop_status status = convert(command, &dataset);
    trop_dataset_free(dataset);
    return status;
}

const trop_subcommand trop_convert_command = {
    "convert",
    "DATASET... --out DATASET [--format minari]",
    "Join logs and datasets into one dataset, ours or Minari's",
    "  --out DATASET         The file to write; for Minari an id, such as mine/pendulum-v0,\n"
    "                        or a folder that starts with / or ./\n"
    "  --format minari       Needs the Python package\n"
    "  --overwrite           Replace what is there\n" TROP_DATA_FLAGS,
    1,
    INT_MAX,
    run_command};
