#include <unistd.h>

#include "backend/check.h"
#include "backend/recording.h"
#include "support/check.h"
#include "support/opaque_device.h"

enum { FLOATS = 16 };
static trop_device *device;
static float *memory;
static float host[FLOATS];

static int open_device(void **state)
{
    (void)state;
    device = opaque_device_open();
    memory = device->allocate(device, sizeof host);
    return 0;
}

static int close_device(void **state)
{
    (void)state;
    device->release(device, memory);
    trop_device_close(device);
    return 0;
}

#define assert_breach(words) \
    assert_fails(trop_download(device, host, memory, sizeof host), TROP_FAILED, words)

TEST(it_computes_what_the_cpu_does)
{
    assert_ok(trop_device_check(device, TROP_CHECK_QUICK));
}

TEST(the_host_cannot_read_its_memory)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], host, 1), 1);
    assert_int_equal(write(ends[1], memory, 1), -1);
    close(ends[0]);
    close(ends[1]);
}

TEST(calls_take_effect_in_order_outside_a_pass)
{
    TROP_MAP(device, fill, 1, FLOATS, .to = memory, .value = 1);
    device->upload(device, memory + 1, &(float){2}, sizeof(float));
    assert_ok(trop_download(device, host, memory, sizeof host));
    assert_true(host[0] == 1 && host[1] == 2 && host[2] == 1);
    assert_int_equal(opaque_device_counts(device).ops, 1);
}

/* Of a pass that uploads a number from `source`, and adds it to a total again and again. */
static trop_recording *record_additions(trop_arena *arena, const float *source, int additions)
{
    trop_recording *recording = trop_recording_create(arena, device, host);
    trop_device *stand_in = trop_recording_start(recording);
    stand_in->begin(stand_in);
    stand_in->upload(stand_in, memory, source, sizeof(float));
    for (int i = 0; i < additions; i++)
        TROP_MAP(stand_in, copy, 1, 1, .to = memory + 1, .from = memory, .add = true);
    stand_in->end(stand_in);
    assert_ok(trop_download(stand_in, host + 1, memory + 1, sizeof(float)));
    assert_false(trop_recording_can_play(recording));
    trop_recording_keep(recording);
    return recording;
}

TEST(a_recording_plays_its_pass_on_new_input)
{
    trop_arena arena = {0};
    host[0] = 1;
    trop_recording *recording = record_additions(&arena, host, 3);
    assert_true(host[1] == 3 && trop_recording_can_play(recording));
    host[0] = 10;
    assert_ok(trop_recording_play(recording));
    assert_true(host[1] == 33);
    trop_arena_free(&arena);
}

TEST(a_pass_that_is_long_or_uploads_from_elsewhere_runs_but_cannot_be_played)
{
    trop_arena arena = {0};
    host[0] = 1;
    assert_false(trop_recording_can_play(record_additions(&arena, host, 100)));
    assert_true(host[1] == 100);
    assert_false(trop_recording_can_play(record_additions(&arena, &(float){5}, 1)));
    assert_true(host[1] == 105);
    trop_arena_free(&arena);
}

TEST(an_operand_in_the_hosts_memory_is_a_breach)
{
    TROP_MAP(device, copy, 1, 4, .to = memory, .from = host);
    assert_breach("copy: from is not within");
}

TEST(an_operand_past_its_allocation_is_a_breach)
{
    TROP_MAP(device, fill, 1, FLOATS, .to = memory + 1);
    assert_breach("fill: to is not within");
}

TEST(an_upload_over_memory_that_the_pass_has_used_is_a_breach)
{
    device->begin(device);
    TROP_MAP(device, copy, 1, 4, .to = memory, .from = memory + 4);
    device->upload(device, memory + 8, host, sizeof(float));
    assert_ok(trop_download(device, host, memory, sizeof host));
    device->upload(device, memory + 7, host, sizeof(float));
    device->end(device);
    assert_breach("upload: this pass has used the memory, as from of copy");
}

TEST(a_sum_over_its_own_result_is_a_breach)
{
    device->sum(device,
                &(trop_sum){.x = memory, .out = memory + 3, .outer = 1, .length = 4, .inner = 1});
    assert_breach("sum: the result overwrites x");
}

TEST(nested_passes_are_a_breach)
{
    device->begin(device);
    device->begin(device);
    assert_breach("the last pass has not ended");
}

#define ON_DEVICE(test) cmocka_unit_test_setup_teardown(test, open_device, close_device)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_DEVICE(it_computes_what_the_cpu_does),
        ON_DEVICE(the_host_cannot_read_its_memory),
        ON_DEVICE(calls_take_effect_in_order_outside_a_pass),
        ON_DEVICE(a_recording_plays_its_pass_on_new_input),
        ON_DEVICE(a_pass_that_is_long_or_uploads_from_elsewhere_runs_but_cannot_be_played),
        ON_DEVICE(an_operand_in_the_hosts_memory_is_a_breach),
        ON_DEVICE(an_operand_past_its_allocation_is_a_breach),
        ON_DEVICE(an_upload_over_memory_that_the_pass_has_used_is_a_breach),
        ON_DEVICE(a_sum_over_its_own_result_is_a_breach),
        ON_DEVICE(nested_passes_are_a_breach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
