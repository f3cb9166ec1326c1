#include <unistd.h>

#include "base/text.h"
#include "fuzz/fuzz.h"

/* The linker puts this in fsync's place. Waiting for the disk would take most of the time. */
int __wrap_fsync(int descriptor); /* NOLINT(bugprone-reserved-identifier) */
int __wrap_fsync(int descriptor)  /* NOLINT(bugprone-reserved-identifier) */
{
    (void)descriptor;
    return 0;
}

void write_bytes(const char *path, trop_bytes bytes)
{
    unlink(path);
    FILE *out = fopen(path, "wb");
    assert_non_null(out);
    assert_int_equal(fwrite(bytes.data, 1, bytes.size, out), bytes.size);
    assert_int_equal(fclose(out), 0);
}

trop_status accepted_or_refused(trop_status status)
{
    if (status != TROP_OK)
        assert_fails(status, TROP_BAD_INPUT, " ");
    trop_set_error("");
    return status;
}

static bool is_at_most(const trop_options *options, const char *name, double most)
{
    const char *text = trop_options_get(options, name);
    trop_option widths = {.type = TROP_OPTION_INTS, .name = name, .most = most};
    return !text || trop_option_parse(&widths, text, NULL) == TROP_OK;
}

static bool is_ours(const char *path)
{
    static const char *folder;
    folder = folder ? folder : scratch_path("");
    return !path || trop_same_name(path, "none") ||
           (strncmp(path, folder, strlen(folder)) == 0 && !strstr(path, ".."));
}

bool are_modest(const trop_options *options)
{
    const char *const *sizes =
        TROP_WORDS("net_arch", "critic_arch", "recurrent_size", "cnn_features", "batch_size",
                   "n_steps", "sequence_length", "batch_unrolls", "attempts", "chunk_steps");
    const char *const *counts =
        TROP_WORDS("n_envs", "n_critics", "frame_stack", "batch_windows", "hindsight_goals");
    bool are = is_at_most(options, "actors", 0) && is_at_most(options, "buffer_size", 1e6);
    for (; *sizes; sizes++)
        are &= is_at_most(options, *sizes, 256);
    for (; *counts; counts++)
        are &= is_at_most(options, *counts, 8);
    for (const char *const *name = TROP_WORDS("data", "teacher", "init_from"); *name; name++)
        are &= is_ours(trop_options_get(options, *name));
    return are;
}

static bool has_patience(void *user, const trop_progress *progress)
{
    (void)progress;
    return --*(int *)user > 0;
}

void learn_a_little(trop_agent *agent, int64_t steps)
{
    int reports = 3; /* A count of updates may honestly be a billion. */
    trop_set_error("");
    if (trop_agent_learn(agent, steps, &(trop_watcher){has_patience, &reports}) != TROP_OK)
        assert_true(*trop_last_error());
}
