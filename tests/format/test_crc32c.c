#include "base/random.h"
#include "format/crc32c.h"
#include "support/check.h"

TEST(matches_published_values)
{
    const unsigned char zeros[32] = {0}; /* RFC 3720, appendix B.4. */
    assert_int_equal(trop_crc32c(0, zeros, sizeof zeros), 0x8A9136AA);
    assert_int_equal(trop_crc32c(0, "123456789", 9), 0xE3069283);
    assert_int_equal(trop_crc32c_portable(0, "123456789", 9), 0xE3069283);
}

TEST(any_split_gives_the_same_checksum)
{
    unsigned char bytes[301];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)trop_random_bits_at(1, i);
    uint32_t whole = trop_crc32c(0, bytes, sizeof bytes);
    for (size_t split = 0; split <= sizeof bytes; split++) {
        size_t rest = sizeof bytes - split;
        assert_int_equal(trop_crc32c(trop_crc32c_portable(0, bytes, split), bytes + split, rest),
                         whole);
        assert_int_equal(trop_crc32c_portable(trop_crc32c(0, bytes, split), bytes + split, rest),
                         whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_published_values),
        cmocka_unit_test(any_split_gives_the_same_checksum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
