/* The host writes a dataset's file, which is mapped and at once removed. */
#include "data/dataset_hosted.h"

#include <jansson.h>
#include <stdlib.h>
#include <unistd.h>

#include "data/dataset_parts.h"

static const struct {
    const char *name, *what, *extra;
} formats[] = {[TROP_MINARI] = {"minari", "a Minari dataset", "[minari]"},
               [TROP_HDF5] = {"hdf5", "an HDF5 file", "[hdf5]"},
               [TROP_NPZ] = {"npz", "a file of numpy's", ""}};

static char *write_request(const trop_dataset_source *source, const char *path,
                           trop_hosted_format format, const trop_log_options *o, const char *file)
{
    json_t *request = json_pack(
        "{ss ss ss ss? sI sb s{ss ss ss ss ss ss ss}}", "path", path, "format",
        formats[format].name, "out", file, "env", source->env ? source->env->id : NULL,
        "time_limit", (json_int_t)o->time_limit, "is_continuous",
        o->action_kind == TROP_CONTINUOUS_ACTIONS, "names", "observations", o->observations,
        "actions", o->actions, "rewards", o->reward, "next_observations", o->next_observations,
        "terminated", o->terminated, "truncated", o->truncated, "episode_ids", o->episode);
    char *text = json_dumps(request, 0);
    json_decref(request);
    return text;
}

static trop_status ask_and_load(const trop_host *host, const char *request, const char *file,
                                trop_dataset **out)
{
    const char *text;
    TROP_TRY(host->serve(host->self, "read_dataset", request, &text));
    TROP_TRY(trop_dataset_load(file, out));
    json_t *reply = json_loads(text, 0, NULL), *notes = json_object_get(reply, "notes");
    for (size_t i = 0; i < json_array_size(notes); i++)
        trop_dataset_note(*out, "%s", json_string_value(json_array_get(notes, i)));
    json_decref(reply);
    return TROP_OK;
}

trop_status trop_dataset_read_hosted(const trop_dataset_source *source, const char *path,
                                     trop_hosted_format format, const trop_log_options *options,
                                     trop_dataset **out)
{
    if (!source->host || !source->host->serve)
        return trop_fail(TROP_BAD_INPUT,
                         "%s is taken for %s, which needs the tropism script of the Python "
                         "package; in the checkout, run pip install '.%s', or make venv for "
                         ".venv/bin/tropism",
                         path, formats[format].what, formats[format].extra);
    trop_temporary_name file;
    int descriptor;
    TROP_TRY(trop_make_temporary(&file, &descriptor));
    close(descriptor);
    char *request = write_request(source, path, format, options, file.text);
    trop_status status = request ? ask_and_load(source->host, request, file.text, out)
                                 : trop_fail(TROP_BAD_INPUT, "%s: names must be valid UTF-8", path);
    free(request);
    unlink(file.text);
    return status;
}
