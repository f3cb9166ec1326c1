/* How every call in tropism reports failure. No call exits, aborts or prints. */
#ifndef TROPISM_STATUS_H
#define TROPISM_STATUS_H

#ifdef __cplusplus
#define TROP_API extern "C" __attribute__((visibility("default")))
#else
#define TROP_API __attribute__((visibility("default")))
#endif

typedef enum {
    TROP_OK = 0,
    TROP_FAILED = 1,     /* Memory, a disk, a device or an environment failed. */
    TROP_BAD_INPUT = 2,  /* The caller can fix it; nothing was changed. */
    TROP_INTERRUPTED = 3 /* Stopped on request; the agent can go on. */
} trop_status;

/* Cause and cure of this thread's last failure; valid until its next failure. */
TROP_API const char *trop_last_error(void);

/* For a callback that is about to return a failure: says what went wrong. Copies the message. */
TROP_API void trop_set_error(const char *message);

#endif
