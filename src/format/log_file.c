#include "format/log_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/maths.h"
#include "format/file.h"

enum { BUFFER_BYTES = 16384 };

trop_status trop_log_file_open(trop_log_file *log, trop_arena *arena, const char *path)
{
    *log = (trop_log_file){.buffer = TROP_NEW(arena, char, BUFFER_BYTES), .capacity = BUFFER_BYTES};
    const char *name = trop_arena_print(arena, "%s", path);
    if (!log->buffer || !name)
        return TROP_FAILED;
    log->descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (log->descriptor < 0)
        return trop_fail_on_file(TROP_FAILED, "write", path);
    log->path = name;
    log->size = log->whole = lseek(log->descriptor, 0, SEEK_END);
    return TROP_OK;
}

static void write_buffer(trop_log_file *log)
{
    for (size_t done = 0; done < log->used && !log->error;) {
        ssize_t written = write(log->descriptor, log->buffer + done, log->used - done);
        if (written >= 0) {
            done += (size_t)written;
            log->size += written;
        } else if (errno != EINTR) {
            log->error = errno;
            if (ftruncate(log->descriptor, log->whole) == 0)
                log->size = log->whole;
        }
    }
    log->used = 0;
}

void trop_log_file_put(trop_log_file *log, const void *bytes, size_t size)
{
    for (size_t done = 0; done < size;) {
        if (log->used == log->capacity)
            write_buffer(log);
        size_t part = TROP_MIN(size - done, log->capacity - log->used);
        memcpy(log->buffer + log->used, (const char *)bytes + done, part);
        log->used += part;
        done += part;
    }
}

trop_status trop_log_file_flush(trop_log_file *log)
{
    write_buffer(log);
    if (log->error) {
        errno = log->error;
        return trop_fail_on_file(TROP_FAILED, "write", log->path);
    }
    log->whole = log->size;
    return TROP_OK;
}

/* Writing at half full keeps records of ordinary size in one write, which a kill does not split. */
trop_status trop_log_file_end_record(trop_log_file *log)
{
    bool is_due = log->error || log->used >= log->capacity / 2 || log->size != log->whole;
    return is_due ? trop_log_file_flush(log) : TROP_OK;
}

trop_status trop_log_file_close(trop_log_file *log)
{
    if (!log->path)
        return TROP_OK;
    trop_status status = trop_log_file_flush(log);
    if (close(log->descriptor) != 0 && status == TROP_OK)
        status = trop_fail_on_file(TROP_FAILED, "write", log->path);
    *log = (trop_log_file){0};
    return status;
}
