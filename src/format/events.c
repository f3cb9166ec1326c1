/* Each record is a protocol buffer of TensorBoard's type Event, framed as a TFRecord. */
#include "format/events.h"

#include <string.h>

#include "format/crc32c.h"
#include "format/file.h"

/* A field's key is its number, and in the low three bits how its value is laid out. */
enum { VARINT = 0, FIXED64 = 1, COUNTED = 2, FIXED32 = 5 };
enum {
    EVENT_WALL_TIME = 1 << 3 | FIXED64,
    EVENT_STEP = 2 << 3 | VARINT,
    EVENT_FILE_VERSION = 3 << 3 | COUNTED,
    EVENT_SUMMARY = 5 << 3 | COUNTED,
    SUMMARY_VALUE = 1 << 3 | COUNTED,
    VALUE_TAG = 1 << 3 | COUNTED,
    VALUE_SIMPLE_VALUE = 2 << 3 | FIXED32
};

typedef struct {
    size_t size;
    unsigned char bytes[TROP_LONGEST_TAG + 64];
} message;

static void put_varint(message *m, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        m->bytes[m->size++] = (unsigned char)(value | 0x80);
    m->bytes[m->size++] = (unsigned char)value;
}

static void put_field(message *m, unsigned key, const void *bytes, size_t size)
{
    put_varint(m, key);
    if ((key & 7) == COUNTED)
        put_varint(m, size);
    memcpy(m->bytes + m->size, bytes, size);
    m->size += size;
}

static void put_with_checksum(trop_log_file *file, const void *bytes, size_t size)
{
    uint32_t crc = trop_crc32c(0, bytes, size);
    uint32_t masked = (crc >> 15 | crc << 17) + 0xA282EAD8;
    trop_log_file_put(file, bytes, size);
    trop_log_file_put(file, &masked, sizeof masked);
}

static trop_status write_record(trop_events *events, const message *event)
{
    uint64_t size = event->size;
    put_with_checksum(&events->file, &size, sizeof size);
    put_with_checksum(&events->file, event->bytes, event->size);
    return trop_log_file_end_record(&events->file);
}

trop_status trop_events_open(trop_events *events, trop_arena *arena, const char *folder,
                             double wall_time)
{
    *events = (trop_events){0};
    const char *path = NULL;
    for (long long second = (long long)wall_time; !path || trop_path_exists(path); second++) {
        path = trop_arena_print(arena, "%s/events.out.tfevents.%010lld.tropism", folder, second);
        if (!path)
            return TROP_FAILED;
    }
    TROP_TRY(trop_log_file_open(&events->file, arena, path));

    const char *version = "brain.Event:2";
    message event = {0};
    put_field(&event, EVENT_WALL_TIME, &wall_time, sizeof wall_time);
    put_field(&event, EVENT_FILE_VERSION, version, strlen(version));
    return write_record(events, &event);
}

trop_status trop_events_add(trop_events *events, double wall_time, int64_t step, const char *tag,
                            float value)
{
    if (strlen(tag) > TROP_LONGEST_TAG)
        return trop_fail(TROP_BAD_INPUT, "the tag \"%.40s...\" is longer than %d bytes", tag,
                         TROP_LONGEST_TAG);
    message scalar = {0}, summary = {0}, event = {0};
    put_field(&scalar, VALUE_TAG, tag, strlen(tag));
    put_field(&scalar, VALUE_SIMPLE_VALUE, &value, sizeof value);
    put_field(&summary, SUMMARY_VALUE, scalar.bytes, scalar.size);

    put_field(&event, EVENT_WALL_TIME, &wall_time, sizeof wall_time);
    put_varint(&event, EVENT_STEP);
    put_varint(&event, (uint64_t)step);
    put_field(&event, EVENT_SUMMARY, summary.bytes, summary.size);
    return write_record(events, &event);
}
