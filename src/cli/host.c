#include "cli/host.h"

#include <stdlib.h>

#include "base/text.h"

static trop_status say_what_to_install(const trop_job *job)
{
    return trop_fail(TROP_BAD_INPUT,
                     "%s needs the tropism script of the Python package; in the checkout, run "
                     "pip install '.%s%s%s', or make venv for .venv/bin/tropism",
                     job->what, job->extra ? "[" : "", job->extra ? job->extra : "",
                     job->extra ? "]" : "");
}

static trop_status show_reply(trop_command *command, const trop_job *job, const char *text)
{
    json_t *reply = json_loads(text, 0, NULL);
    if (!reply)
        return trop_fail(TROP_FAILED, "the reply to %s is not JSON", job->what);
    const char *for_people = json_string_value(json_object_get(reply, "text"));
    if (for_people && !command->json)
        fprintf(command->out, "%s\n", for_people);
    json_object_del(reply, "text");
    json_object_update(command->json, reply);
    json_decref(reply);
    return TROP_OK;
}

trop_status trop_ask_host(trop_command *command, const trop_job *job, json_t *request)
{
    const trop_host *host = command->host;
    char *text = json_dumps(request, 0);
    const char *reply = NULL;
    trop_status status;
    if (!host || !host->serve)
        status = say_what_to_install(job);
    else if (!text)
        status = trop_fail(TROP_BAD_INPUT, "%s takes only names that are valid UTF-8", job->what);
    else
        status = host->serve(host->self, job->name, text, &reply);
    free(text);
    json_decref(request);
    return status == TROP_OK ? show_reply(command, job, reply) : status;
}

json_t *trop_json_texts(const char *const *texts)
{
    json_t *array = json_array();
    for (; texts && *texts; texts++) {
        if (json_array_append_new(array, json_string(*texts)) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static const trop_cluster *cluster_of(const trop_command *command)
{
    return command->host ? command->host->cluster : NULL;
}

bool trop_belongs_on_ray(const trop_command *command, const char *ray)
{
    return trop_is_named(ray) && !cluster_of(command);
}

trop_status trop_place_learner(trop_command *command, const char *ray, const char *folder)
{
    static const trop_job job = {"place_learner", "--ray", "ray"};
    if (command->is_one_of_seeds)
        return trop_fail(TROP_BAD_INPUT, "a group of seeds runs on this machine alone; for --ray, "
                                         "train or resume each seed with a command of its own");
    const char **words = TROP_NEW(&command->arena, const char *, command->argument_count + 1);
    TROP_TRY(command->arena.status);
    for (int i = 0; i < command->argument_count; i++)
        words[i] = command->arguments[i];
    return trop_ask_host(command, &job,
                         json_pack("{s:s, s:o, s:i, s:s?}", "address", ray, "words",
                                   trop_json_texts(words), "out", fileno(command->out), "folder",
                                   folder));
}

trop_status trop_lend_cluster(const trop_command *command, trop_agent *agent)
{
    if (!trop_is_named(trop_options_get(trop_agent_options(agent), "ray")))
        return TROP_OK;
    return trop_agent_use_cluster(agent, cluster_of(command));
}
