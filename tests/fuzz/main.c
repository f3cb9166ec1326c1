/* libFuzzer's way in: fuzzer --reader=NAME CORPUS, with any of its own flags. See `make fuzz`. */
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz/fuzz.h"

/* NOLINTBEGIN(bugprone-reserved-identifier) */
int LLVMFuzzerInitialize(const int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);
void *__real_mmap(void *at, size_t size, int access, int flags, int descriptor, off_t offset);
void *__wrap_mmap(void *at, size_t size, int access, int flags, int descriptor, off_t offset);
int __real_munmap(void *at, size_t size);
int __wrap_munmap(void *at, size_t size);

static size_t rest_of_page(size_t size)
{
    return -size % (size_t)sysconf(_SC_PAGESIZE);
}

/* Readers map their files, and the sanitizer would miss a read just past the end of one. */
void *__wrap_mmap(void *at, size_t size, int access, int flags, int descriptor, off_t offset)
{
    char *mapped = __real_mmap(at, size, access, flags, descriptor, offset);
    if (mapped != MAP_FAILED && descriptor >= 0)
        __asan_poison_memory_region(mapped + size, rest_of_page(size));
    return mapped;
}

int __wrap_munmap(void *at, size_t size)
{
    __asan_unpoison_memory_region(at, size + rest_of_page(size));
    return __real_munmap(at, size);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static const reader *chosen;

static void write_seeds(const char *corpus)
{
    enum { SCRIPTS = 200 };
    trop_arena arena = {0};
    assert_ok(trop_make_folders(corpus));
    for (int i = 0; chosen->seed ? chosen->seed(&arena, i) != NULL : i < SCRIPTS; i++) {
        const char *text = chosen->seed ? chosen->seed(&arena, i) : NULL;
        script s = random_script(&arena, i, 4 + i % 12);
        write_bytes(trop_arena_print(&arena, "%s/seed-%d", corpus, i),
                    text ? (trop_bytes){text, strlen(text)} : (trop_bytes){(char *)s.at, s.left});
    }
    trop_arena_free(&arena);
}

/* In place of the corpus may stand the files of earlier faults, to run them again. */
int LLVMFuzzerInitialize(const int *count, char ***words)
{
    static const reader *const all[] = {ALL_READERS};
    const char *flag = *count >= 3 ? strchr((*words)[1], '=') : NULL;
    for (int i = 0; flag && i < TROP_COUNT(all); i++)
        chosen = strcmp(flag + 1, all[i]->name) == 0 ? all[i] : chosen;
    if (!chosen) {
        fputs("usage: fuzzer --reader=checkpoint|policy|dataset|config|csv|chunk CORPUS\n", stderr);
        exit(2);
    }
    setenv("CMOCKA_TEST_ABORT", "1", true);
    if (!trop_path_exists((*words)[2]))
        write_seeds((*words)[2]);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    trop_arena arena = {0};
    chosen->read(&(script){data, size, &arena});
    trop_arena_free(&arena);
    return 0;
}

/* Half of the time, text gets one of our edits and a script goes on with another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed)
{
    if (seed % 2 || size == 0)
        return LLVMFuzzerMutate(data, size, most);
    trop_arena arena = {0};
    script s = random_script(&arena, seed, 16);
    size_t kept = chosen->seed ? 1 : 1 + below(&s, size);
    trop_bytes rest = chosen->seed
                          ? edit_text(&s, (trop_bytes){(char *)data + 1, size - 1}, chosen->words)
                          : (trop_bytes){(const char *)s.at, 4 + seed / 2 % 8};
    size = TROP_MIN(kept + rest.size, most);
    memcpy(data + kept, rest.data, size - kept);
    trop_arena_free(&arena);
    return size;
}
