#include "format/crc32c.h"

#include <pthread.h>
#include <string.h>

#ifdef __x86_64__
#include <nmmintrin.h>
#endif

/* Every format here is little-endian, and is written straight from memory. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "tropism needs a little-endian machine");

/* after_zeros[k][b] is what byte b adds to the checksum when k more bytes follow it. */
static uint32_t after_zeros[8][256];

static void fill_tables(void)
{
    const uint32_t reversed_polynomial = 0x82F63B78;
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int k = 0; k < 8; k++) {
            for (int bit = 0; bit < 8; bit++)
                crc = (crc >> 1) ^ (crc & 1 ? reversed_polynomial : 0);
            after_zeros[k][byte] = crc;
        }
    }
}

static uint64_t word_at(const unsigned char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

uint32_t trop_crc32c_portable(uint32_t crc, const void *bytes, size_t size)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);

    const unsigned char *next = bytes;
    crc = ~crc;
    for (; size >= 8; size -= 8, next += 8) {
        uint64_t word = word_at(next) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (int i = 0; i < 8; i++)
            crc ^= after_zeros[7 - i][(word >> (8 * i)) & 0xFF];
    }
    for (; size > 0; size--)
        crc = (crc >> 8) ^ after_zeros[0][(crc ^ *next++) & 0xFF];
    return ~crc;
}

#ifdef __x86_64__
__attribute__((target("sse4.2"))) static uint32_t
by_instruction(uint32_t crc, const unsigned char *next, size_t size)
{
    uint64_t state = ~crc;
    for (; size >= 8; size -= 8, next += 8)
        state = _mm_crc32_u64(state, word_at(next));
    for (; size > 0; size--)
        state = _mm_crc32_u8((uint32_t)state, *next++);
    return ~(uint32_t)state;
}
#endif

uint32_t trop_crc32c(uint32_t crc, const void *bytes, size_t size)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("sse4.2"))
        return by_instruction(crc, bytes, size);
#endif
    return trop_crc32c_portable(crc, bytes, size);
}
