#include "run/crew/message.h"

#include <stdlib.h>
#include <string.h>

#include "format/crc32c.h"

static const trop_message_header ours = {{'T', 'R', 'O', 'P'}, 1, TROP_VERSION};

static const char *const kind_names[] = {"weights", "chunk", "receipt", "request", "batch"};

void *trop_draft_extend(trop_draft *draft, size_t bytes)
{
    size_t size = draft->size + bytes;
    if (draft->status == TROP_OK && size > draft->capacity) {
        uint8_t *grown = realloc(draft->bytes, 2 * size);
        if (grown)
            *draft = (trop_draft){grown, draft->size, 2 * size};
        else
            draft->status = trop_fail(TROP_FAILED, "out of memory for a message");
    }
    if (draft->status != TROP_OK)
        return NULL;
    draft->size = size;
    return draft->bytes + size - bytes;
}

void trop_draft_add(trop_draft *draft, const void *part, size_t bytes)
{
    void *room = trop_draft_extend(draft, bytes);
    if (room && bytes)
        memcpy(room, part, bytes);
}

void trop_draft_begin(trop_draft *draft)
{
    draft->size = 0;
    draft->status = TROP_OK;
    trop_draft_extend(draft, sizeof ours);
}

static uint32_t crc_of_body(const uint8_t *bytes, size_t size)
{
    return trop_crc32c(0, bytes + sizeof ours, size - sizeof ours);
}

trop_status trop_draft_seal(trop_draft *draft, trop_message_kind kind, uint32_t shape,
                            trop_message *out)
{
    TROP_TRY(draft->status);
    trop_message_header header = ours;
    header.kind = kind;
    header.shape = shape;
    header.size = draft->size;
    header.crc = crc_of_body(draft->bytes, draft->size);
    memcpy(draft->bytes, &header, sizeof header);
    *out = (trop_message){draft->bytes, draft->size};
    return TROP_OK;
}

void trop_draft_free(trop_draft *draft)
{
    free(draft->bytes);
    *draft = (trop_draft){0};
}

/* All zero if the message is too short to have one. */
static trop_message_header header_of(const trop_message *message)
{
    trop_message_header header = {0};
    if (message->size >= sizeof header)
        memcpy(&header, message->bytes, sizeof header);
    return header;
}

bool trop_message_is(const trop_message *message, trop_message_kind kind)
{
    return header_of(message).kind == kind;
}

trop_status trop_message_open(const trop_message *message, trop_message_kind kind, uint32_t shape,
                              trop_reading *out)
{
    trop_message_header header = header_of(message);
    if (memcmp(header.magic, ours.magic, sizeof ours.magic) != 0)
        return trop_fail(TROP_FAILED, "it is not a message of tropism's");
    if (header.format != ours.format ||
        memcmp(header.release, ours.release, sizeof ours.release) != 0)
        return trop_fail(TROP_FAILED,
                         "it is from tropism %.*s, but this is %s; install one version everywhere",
                         (int)sizeof header.release, header.release, TROP_VERSION);
    if (header.size != message->size)
        return trop_fail(TROP_FAILED, "it has %zu bytes, but was sent with %llu", message->size,
                         (unsigned long long)header.size);
    if (header.crc != crc_of_body(message->bytes, message->size))
        return trop_fail(TROP_FAILED, "it was damaged on its way, as its checksum shows");
    if (header.kind != kind)
        return trop_fail(TROP_FAILED, "it is another kind of message");
    if (header.shape != shape)
        return trop_fail(TROP_FAILED, "it is for other spaces or networks; install the same "
                                      "version of the environment everywhere");
    *out = (trop_reading){(const uint8_t *)message->bytes + sizeof header,
                          message->size - sizeof header};
    return TROP_OK;
}

trop_status trop_reading_skip(trop_reading *reading, size_t bytes, const uint8_t **part)
{
    if (bytes > reading->left)
        return trop_fail(TROP_FAILED, "it ends too soon");
    *part = reading->at;
    reading->at += bytes;
    reading->left -= bytes;
    return TROP_OK;
}

trop_status trop_reading_copy(trop_reading *reading, size_t bytes, void *to)
{
    const uint8_t *part;
    TROP_TRY(trop_reading_skip(reading, bytes, &part));
    if (bytes)
        memcpy(to, part, bytes);
    return TROP_OK;
}

trop_status trop_blame_sender(const trop_message *message, trop_message_kind kind,
                              trop_status status)
{
    if (status == TROP_OK)
        return TROP_OK;
    return trop_fail(status, "cannot use the %s from %s: %s", kind_names[kind],
                     message->host ? message->host : "another host", trop_last_error());
}
