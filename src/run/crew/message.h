/* The envelope of all that a crew sends: a versioned header, and then parts that the reader takes
 * in the order in which they were added. docs/formats.md describes it. */
#ifndef TROP_RUN_CREW_MESSAGE_H
#define TROP_RUN_CREW_MESSAGE_H

#include "base/status.h"
#include "tropism/cluster.h"

typedef enum {
    TROP_WEIGHTS_MESSAGE,
    TROP_CHUNK_MESSAGE,
    TROP_RECEIPT_MESSAGE,
    TROP_REQUEST_MESSAGE,
    TROP_BATCH_MESSAGE
} trop_message_kind;

typedef struct {
    char magic[4];
    uint32_t format;
    char release[16]; /* Of tropism. These three stay where they are in every format. */
    uint32_t kind;
    uint32_t shape; /* A checksum of the sender's sizes, which the reader's must match. */
    uint64_t size;  /* Of all the message. */
    uint64_t crc;   /* Of what follows the header. */
} trop_message_header;

/* Zero-initialise it. Its memory serves message after message. */
typedef struct {
    uint8_t *bytes;
    size_t size, capacity;
    trop_status status;
} trop_draft;

void trop_draft_begin(trop_draft *draft);
/* Room for a part, to fill before the next is added; NULL after a failure, which sealing tells. */
void *trop_draft_extend(trop_draft *draft, size_t bytes);
void trop_draft_add(trop_draft *draft, const void *part, size_t bytes);
trop_status trop_draft_seal(trop_draft *draft, trop_message_kind kind, uint32_t shape,
                            trop_message *out);
void trop_draft_free(trop_draft *draft);

typedef struct {
    const uint8_t *at;
    size_t left;
} trop_reading;

/* Checks the header and the checksum. */
trop_status trop_message_open(const trop_message *message, trop_message_kind kind, uint32_t shape,
                              trop_reading *out);
bool trop_message_is(const trop_message *message, trop_message_kind kind);

/* The next part, where it lies, which may be unaligned; or a copy of it. */
trop_status trop_reading_skip(trop_reading *reading, size_t bytes, const uint8_t **part);
trop_status trop_reading_copy(trop_reading *reading, size_t bytes, void *to);

/* Turns a failure to read a message into one that names its kind and its host. */
trop_status trop_blame_sender(const trop_message *message, trop_message_kind kind,
                              trop_status status);

#endif
