#include "run/faults.h"

#include <dirent.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */

enum { MOST_FRAMES = 40, MOST_DESCRIPTORS = 64 };

static _Atomic long calls[CALL_KINDS], blocks, mappings;
static _Atomic long planned = NO_FAULT, failed;
static call_kind fault_kind;
static stack_set *tried_stacks;
static void *fault_stack[MOST_FRAMES];
static int fault_frames;
static _Thread_local volatile bool is_exempt, is_parsing;

/* AddressSanitizer allocates while it starts, before it can check an access. */
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

static bool *mark_of(void *const *stack, int frames)
{
    uint64_t hash = 0;
    for (int i = 0; i < frames; i++)
        hash = (hash ^ (uintptr_t)stack[i]) * 0x9E3779B97F4A7C15;
    return &tried_stacks->has[(hash >> 32) % sizeof tried_stacks->has];
}

UNCHECKED static bool fails(call_kind kind)
{
    long number = calls[kind]++, first = planned;
    if (first == NO_FAULT || number < first || kind != fault_kind || is_exempt)
        return false;
    void *stack[MOST_FRAMES];
    int frames = backtrace(stack, MOST_FRAMES);
    if ((tried_stacks && *mark_of(stack, frames)) || atomic_exchange(&planned, NO_FAULT) != first)
        return false;
    if (tried_stacks)
        *mark_of(stack, frames) = true;
    memcpy(fault_stack, stack, sizeof stack);
    fault_frames = frames;
    failed = number;
    errno = kind == SYSTEM_CALL ? EIO : ENOMEM;
    return true;
}

/* The first backtrace loads a library. Behind our malloc, LeakSanitizer cannot tell that this is
 * the loader's memory. */
static void load_unwinder(void)
{
#ifdef __SANITIZE_ADDRESS__
    __lsan_disable();
#endif
    backtrace(fault_stack, 1);
#ifdef __SANITIZE_ADDRESS__
    __lsan_enable();
#endif
}

void plan_fault(call_kind kind, long number, stack_set *tried)
{
    load_unwinder();
    for (int i = 0; i < CALL_KINDS; i++)
        calls[i] = 0;
    fault_frames = 0;
    fault_kind = kind;
    tried_stacks = tried;
    failed = NO_FAULT;
    planned = number;
}

long cancel_fault(void)
{
    planned = NO_FAULT;
    return failed;
}

void print_fault(void)
{
    backtrace_symbols_fd(fault_stack, fault_frames, STDERR_FILENO);
}

long calls_made(call_kind kind)
{
    return calls[kind];
}

holdings held_now(void)
{
    holdings held = {blocks, mappings};
    for (int descriptor = 0; descriptor < MOST_DESCRIPTORS; descriptor++)
        held.descriptors += fcntl(descriptor, F_GETFD) >= 0;
    return held;
}

/* Memory. A program's own malloc is also that of its libraries. */

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void *REAL(memalign)(size_t alignment, size_t size);
void REAL(free)(void *block);

extern const char __executable_start[], etext[];

UNCHECKED static bool is_refused(const char *caller)
{
    bool is_own = caller >= __executable_start && caller < etext;
    return fails(is_own ? OWN_ALLOCATION : LIBRARY_ALLOCATION);
}

UNCHECKED static void *counted(void *block)
{
    blocks += block != NULL;
    return block;
}

#define REPLACED UNCHECKED __attribute__((visibility("default")))
#define UNLESS_REFUSED(call) (is_refused(__builtin_return_address(0)) ? NULL : (call))

/* Jansson's parser doubles the room for a token from 16 bytes, ignores a failure to, and may then
 * crash (github.com/akheron/jansson/issues/362). */
UNCHECKED static bool may_lengthen_token(size_t size)
{
    return is_parsing && size >= 32 && (size & (size - 1)) == 0;
}

REPLACED void *malloc(size_t size)
{
    if (may_lengthen_token(size))
        return counted(REAL(malloc)(size));
    return counted(UNLESS_REFUSED(REAL(malloc)(size)));
}

REPLACED void *calloc(size_t count, size_t size)
{
    return counted(UNLESS_REFUSED(REAL(calloc)(count, size)));
}

REPLACED void *realloc(void *block, size_t size)
{
    void *moved = UNLESS_REFUSED(REAL(realloc)(block, size));
    return block ? moved : counted(moved);
}

REPLACED void *aligned_alloc(size_t alignment, size_t size)
{
    return counted(UNLESS_REFUSED(REAL(memalign)(alignment, size)));
}

REPLACED int posix_memalign(void **out, size_t alignment, size_t size)
{
    *out = counted(UNLESS_REFUSED(REAL(memalign)(alignment, size)));
    return *out ? 0 : ENOMEM;
}

/* A sanitizer's strdup would go round malloc. */
REPLACED char *strdup(const char *text)
{
    char *copy = counted(UNLESS_REFUSED(REAL(malloc)(strlen(text) + 1)));
    return copy ? memcpy(copy, text, strlen(text) + 1) : NULL;
}

REPLACED void free(void *block)
{
    blocks -= block != NULL;
    REAL(free)(block);
}

/* The system. The linker turns the engine's call of NAME into one of __wrap_NAME. */

#define WRAPPED(type, name, parameters) \
    type __real_##name parameters; \
    type __wrap_##name parameters; \
    type __wrap_##name parameters
#define FALLIBLE(type, name, failure, parameters, arguments) \
    WRAPPED(type, name, parameters) \
    { \
        return fails(SYSTEM_CALL) ? (failure) : __real_##name arguments; \
    }

FALLIBLE(ssize_t, write, -1, (int to, const void *bytes, size_t size), (to, bytes, size))
FALLIBLE(int, rename, -1, (const char *from, const char *to), (from, to))
FALLIBLE(int, mkdir, -1, (const char *path, mode_t mode), (path, mode))
FALLIBLE(int, mkostemp, -1, (char *name, int flags), (name, flags))
FALLIBLE(int, truncate, -1, (const char *path, off_t size), (path, size))
FALLIBLE(int, ftruncate, -1, (int file, off_t size), (file, size))
FALLIBLE(DIR *, opendir, NULL, (const char *path), (path))
FALLIBLE(int, pthread_create, EIO,
         (pthread_t * thread, const pthread_attr_t *how, void *(*body)(void *), void *given),
         (thread, how, body, given))

#define PARSER(name, parameters, arguments) \
    WRAPPED(void *, name, parameters) \
    { \
        is_parsing = true; \
        void *root = __real_##name arguments; \
        is_parsing = false; \
        return root; \
    }

PARSER(json_loads, (const char *text, size_t flags, void *error), (text, flags, error))
PARSER(json_loadb, (const char *text, size_t size, size_t flags, void *error),
       (text, size, flags, error))

/* It does not wait for the disk, which would take most of the time. */
WRAPPED(int, fsync, (int file))
{
    (void)file;
    return fails(SYSTEM_CALL) ? -1 : 0;
}

WRAPPED(int, open, (const char *path, int flags, ...))
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails(SYSTEM_CALL) ? -1 : __real_open(path, flags, mode);
}

WRAPPED(void *, mmap, (void *at, size_t size, int access, int flags, int file, off_t offset))
{
    void *mapped =
        fails(SYSTEM_CALL) ? MAP_FAILED : __real_mmap(at, size, access, flags, file, offset);
    mappings += mapped != MAP_FAILED;
    return mapped;
}

WRAPPED(int, munmap, (void *at, size_t size))
{
    mappings--;
    return __real_munmap(at, size);
}

/* A stream's reads and writes stay inside libc, so the engine gets a stream of ours around it. */

typedef struct {
    FILE *outer, *inner;
    int descriptor;
} stream;

static stream streams[MOST_DESCRIPTORS];

WRAPPED(int, fileno, (FILE * file))
{
    for (const stream *s = streams; s < streams + MOST_DESCRIPTORS; s++)
        if (s->outer == file)
            return s->descriptor;
    return __real_fileno(file);
}

static ssize_t read_stream(void *s, char *bytes, size_t size)
{
    return fails(SYSTEM_CALL) ? -1 : read(((stream *)s)->descriptor, bytes, size);
}

static ssize_t write_stream(void *s, const char *bytes, size_t size)
{
    ssize_t written = __wrap_write(((stream *)s)->descriptor, bytes, size);
    return written < 0 ? 0 : written;
}

static int close_stream(void *s)
{
    ((stream *)s)->outer = NULL;
    return fclose(((stream *)s)->inner);
}

static FILE *surround(FILE *inner, const char *mode)
{
    if (!inner)
        return NULL;
    stream *s = &streams[__real_fileno(inner)];
    *s = (stream){.inner = inner, .descriptor = __real_fileno(inner)};
    is_exempt = true;
    s->outer = fopencookie(s, *mode == 'r' ? "r" : "w",
                           (cookie_io_functions_t){read_stream, write_stream, NULL, close_stream});
    is_exempt = false;
    return s->outer;
}

WRAPPED(FILE *, fopen, (const char *path, const char *mode))
{
    return fails(SYSTEM_CALL) ? NULL : surround(__real_fopen(path, mode), mode);
}

WRAPPED(FILE *, fdopen, (int descriptor, const char *mode))
{
    return surround(__real_fdopen(descriptor, mode), mode);
}

/* NOLINTEND(bugprone-reserved-identifier, readability-inconsistent-declaration-parameter-name) */
