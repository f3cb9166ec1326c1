/* Feeds damaged input to each reader. main.c drives these with libFuzzer, and test_readers.c with a
 * seed. A reader of text is given the text itself. A checksum would stop that in the other formats,
 * so their input is a script: it picks a file that tropism wrote, and edits, which are sealed. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include "run/runs.h"

/* Gives zeros once it has run out. */
typedef struct {
    const uint8_t *at;
    size_t left;
    trop_arena *arena; /* Lasts for this input. */
} script;

typedef struct {
    const char *name;
    /* Fails the test on a fault. Gives TROP_OK if the input was accepted. */
    trop_status (*read)(script *input);
    /* For text, whose first byte says how to read the rest: seed i, or NULL past the last. */
    const char *(*seed)(trop_arena *arena, int i);
    const char *const *words;
} reader;

extern const reader checkpoint_reader, policy_reader, dataset_reader, config_reader, csv_reader,
    chunk_reader;
#define ALL_READERS \
    &checkpoint_reader, &policy_reader, &dataset_reader, &config_reader, &csv_reader, &chunk_reader

size_t below(script *s, size_t limit);
#define PICK(s, array) ((array)[below(s, TROP_COUNT(array))])
script random_script(trop_arena *arena, uint64_t seed, size_t size);

/* Each makes one edit. The first works in place, on numbers of this type. */
void edit_numbers(script *s, void *data, size_t size, trop_dtype dtype);
trop_bytes edit_text(script *s, trop_bytes text, const char *const *words);

/* Writes a copy of a safetensors file with the rest of the script's edits, and a true checksum. */
void write_edited(script *s, const char *original, const char *path);

void write_bytes(const char *path, trop_bytes bytes);

/* Bad input is refused as such, in words. In particular it does not use up memory. */
trop_status accepted_or_refused(trop_status status);

/* Options may honestly ask for hours of work, or name any file. These ask for little, and name only
 * files of this test. */
bool are_modest(const trop_options *options);

/* Takes a few steps, which may well fail. */
void learn_a_little(trop_agent *agent, int64_t steps);

#endif
