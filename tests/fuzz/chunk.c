/* One message of a crew is changed on its way: a briefing, weights, a chunk, a receipt, a request
 * or a batch. */
#include "fuzz/fuzz.h"
#include "run/crew/replay_service.h"
#include "support/relay.h"

#define APEX "apex batch_size=4 buffer_size=60 learning_starts=10 chunk_steps=6 n_envs=1 "

static const short_run crews[] = {
    {"CartPole-v0", APEX "samples_per_insert=1"},
    {"CartPole-v0", APEX "samples_per_insert=1 replay_service=true"},
    {"ConnectFour-v0", APEX WINDOWS "samples_per_insert=2 recurrent=gru replay_service=true"},
    {"BitFlip-v0", APEX "samples_per_insert=1 her=true prioritized_replay=false"},
    {"Pendulum-v1", "sac batch_size=4 buffer_size=60 learning_starts=10 chunk_steps=6 "
                    "train_freq=3 normalize=true frame_stack=2"},
    {"CartPole-v0", "impala n_envs=2 n_steps=3 batch_unrolls=2 samples_per_insert=2 buffer_size=60 "
                    "recurrent=lstm recurrent_size=4"}};

typedef struct {
    relay relay; /* First, so that a pointer to it leads back here. */
    trop_cluster honest;
    script *script;
    size_t messages_to_pass;
    trop_draft forged;
} meddler;

static trop_message forge(meddler *m, trop_message message)
{
    if (!message.size || m->messages_to_pass--)
        return message;
    script *s = m->script;
    trop_message_header header;
    memcpy(&header, message.bytes, sizeof header);
    trop_draft_add(&m->forged, message.bytes, message.size);
    uint8_t *body = m->forged.bytes + sizeof header;
    size_t size = message.size - sizeof header, how = 0;
    while (s->left && (how = below(s, 32)) < 29) {
        size_t skipped = how % 2 ? 0 : size - below(s, size + 1);
        edit_numbers(s, body + skipped, size - skipped,
                     how < 16   ? TROP_U8
                     : how < 24 ? TROP_I32
                                : TROP_F32);
    }
    m->forged.size -= how == 29 ? below(s, size + 1) : 0;
    trop_message_kind kind = how == 30 ? below(s, TROP_BATCH_MESSAGE + 1) : header.kind;
    assert_ok(trop_draft_seal(&m->forged, kind, header.shape, &message));
    if (how == 31)
        edit_numbers(s, m->forged.bytes, sizeof header, TROP_U8);
    /* In a block of its own size, so that the sanitizer sees a read past its end. */
    message.bytes = memcpy(TROP_NEW(s->arena, char, message.size), message.bytes, message.size);
    return message;
}

static trop_status send(void *self, trop_channel channel, const trop_message *message)
{
    trop_message sent = forge(self, *message);
    return ((meddler *)self)->honest.send(self, channel, &sent);
}

static trop_status receive(void *self, trop_channel channel, double seconds, trop_message *out)
{
    TROP_TRY(((meddler *)self)->honest.receive(self, channel, seconds, out));
    *out = forge(self, *out);
    return TROP_OK;
}

/* The learner sees only a receipt of what goes to a replay service. */
static void meddle_with_chunk(relay *r, trop_draft *chunk)
{
    if (!r->service)
        return;
    trop_message sent = forge((meddler *)r, (trop_message){chunk->bytes, chunk->size});
    memmove(chunk->bytes, sent.bytes, chunk->size = sent.size);
}

static trop_status follow_briefing(script *s, const char *briefing)
{
    trop_bytes text = {briefing, strlen(briefing)};
    text = edit_text(s, text, TROP_WORDS("\"", ",", "null", "[1]", "{}", "true", "ppo", "bc"));
    if (strpbrk(text.data, "/\\") || strcasestr(text.data, ".so"))
        return TROP_BAD_INPUT;
    trop_worker *worker;
    trop_status status = trop_worker_create(text.data, NULL, 0, 0, &worker);
    trop_worker_free(worker);
    return status;
}

static trop_status read_messages(script *s)
{
    const short_run *crew = &PICK(s, crews);
    trop_agent *agent = start(crew, "actors=2 net_arch=4 threads=1 eval_freq=0");
    size_t victim = below(s, 40);
    meddler m = {.script = s, .messages_to_pass = victim ? victim - 1 : SIZE_MAX};
    relay_lend(&m.relay, agent);
    m.honest = m.relay.cluster;
    m.relay.cluster.send = send;
    m.relay.cluster.receive = receive;
    m.relay.meddle = meddle_with_chunk;
    trop_status status = trop_agent_learn(agent, victim ? 48 : 1, NULL);
    if (status != TROP_OK)
        assert_fails(status, TROP_FAILED, " ");
    if (!victim)
        status = follow_briefing(s, m.relay.briefing);
    relay_free(&m.relay);
    trop_draft_free(&m.forged);
    trop_agent_free(agent);
    return status;
}

const reader chunk_reader = {"chunk", read_messages};
