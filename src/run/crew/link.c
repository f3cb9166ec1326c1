#include "run/crew/link.h"

#include "format/crc32c.h"
#include "run/checkpoint.h"

typedef struct {
    int64_t updates;
    trop_time now;
} stamp;

trop_status trop_link_init(trop_link *link, trop_agent *agent)
{
    const trop_chunk_plan *wants = &agent->learner->wants;
    *link = (trop_link){agent, trop_crew_options_of(&agent->options->settings),
                        .weights.device = agent->policy->store.device};
    for (const trop_entry *entry = agent->policy->store.first; entry; entry = entry->next)
        trop_store_add(&link->weights, entry->array, entry->is_on_device);
    for (const trop_entry *entry = agent->learner->store.first; entry; entry = entry->next)
        if (wants->errors && trop_values_steps(entry->array.name))
            trop_store_add(&link->weights, entry->array, entry->is_on_device);

    const int64_t sizes[] = {(int64_t)wants->layout.row_bytes, wants->layout.action.size,
                             wants->steps, agent->run.n_envs};
    link->shape = trop_crc32c(0, sizes, sizeof sizes);
    for (const trop_entry *entry = link->weights.first; entry; entry = entry->next)
        link->shape =
            trop_crc32c(link->shape, entry->array.shape, sizeof(int64_t) * entry->array.rank);
    return link->weights.arena.status;
}

void trop_link_free(trop_link *link)
{
    trop_draft_free(&link->draft);
    trop_store_free(&link->weights);
}

trop_status trop_write_weights(trop_link *link, trop_message *out)
{
    const trop_agent *agent = link->agent;
    trop_draft *draft = &link->draft;
    trop_draft_begin(draft);
    trop_draft_add(draft, &(stamp){agent->learner->updates, agent->actor.now}, sizeof(stamp));
    for (const trop_entry *entry = link->weights.first; entry; entry = entry->next) {
        size_t bytes = trop_array_bytes(&entry->array);
        void *room = trop_draft_extend(draft, bytes);
        if (!room)
            return TROP_FAILED;
        if (entry->is_on_device)
            TROP_TRY(trop_download(link->weights.device, room, entry->array.data, bytes));
        else
            memcpy(room, entry->array.data, bytes);
    }
    return trop_draft_seal(draft, TROP_WEIGHTS_MESSAGE, link->shape, out);
}

/* A worker is on a CPU, so all its memory is the host's. */
trop_status trop_read_weights(trop_link *link, const trop_message *message, int64_t *updates)
{
    trop_reading reading;
    stamp sent;
    TROP_TRY(trop_message_open(message, TROP_WEIGHTS_MESSAGE, link->shape, &reading));
    TROP_TRY(trop_reading_copy(&reading, sizeof sent, &sent));
    for (const trop_entry *entry = link->weights.first; entry; entry = entry->next)
        TROP_TRY(trop_reading_copy(&reading, trop_array_bytes(&entry->array),
                                   (void *)entry->array.data));
    link->agent->actor.now = sent.now;
    *updates = sent.updates;
    return TROP_OK;
}
