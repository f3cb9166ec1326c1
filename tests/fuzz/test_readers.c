/* A short run of each fuzzer, with the same inputs every time. */
#include <stdlib.h>

#include "fuzz/fuzz.h"

static script text_input(const reader *r, script *s)
{
    int seeds = 0;
    while (r->seed(s->arena, seeds))
        seeds++;
    const char *seed = r->seed(s->arena, (int)below(s, seeds));
    trop_bytes text = edit_text(s, (trop_bytes){seed + 1, strlen(seed) - 1}, r->words);
    char *input = TROP_NEW(s->arena, char, text.size + 1);
    input[0] = seed[0];
    memcpy(input + 1, text.data, text.size);
    return (script){(uint8_t *)input, text.size + 1, s->arena};
}

/* If nearly all were refused, little behind the checks would have run. */
static void run(const reader *r, int inputs)
{
    int accepted = 0;
    inputs *= getenv("TROPISM_FULL") ? 20 : 1;
    for (int i = 0; i < inputs; i++) {
        trop_arena arena = {0};
        script s = random_script(&arena, i, r->seed ? 16 : 4 + i % 12);
        script input = r->seed ? text_input(r, &s) : s;
        accepted += r->read(&input) == TROP_OK;
        trop_arena_free(&arena);
    }
    print_message("%s: %d of %d inputs accepted\n", r->name, accepted, inputs);
    assert_in_range(accepted, inputs / 10, inputs - inputs / 20);
}

TEST(checkpoints)
{
    run(&checkpoint_reader, 150);
}

TEST(policies)
{
    run(&policy_reader, 150);
}

TEST(datasets)
{
    run(&dataset_reader, 200);
}

TEST(configs)
{
    run(&config_reader, 100);
}

TEST(csv_files)
{
    run(&csv_reader, 300);
}

TEST(chunks)
{
    run(&chunk_reader, 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(checkpoints), cmocka_unit_test(policies),
                                       cmocka_unit_test(datasets),    cmocka_unit_test(configs),
                                       cmocka_unit_test(csv_files),   cmocka_unit_test(chunks)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
