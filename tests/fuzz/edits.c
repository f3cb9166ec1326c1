#include <ctype.h>
#include <float.h>

#include "format/safetensors_layout.h"
#include "fuzz/fuzz.h"

static trop_bytes take(script *s, size_t most)
{
    trop_bytes taken = {(const char *)s->at, TROP_MIN(most, s->left)};
    s->at += taken.size;
    s->left -= taken.size;
    return taken;
}

size_t below(script *s, size_t limit)
{
    size_t value = 0;
    trop_bytes taken = take(s, limit <= 1 << 8 ? 1 : limit <= 1 << 16 ? 2 : 4);
    memcpy(&value, taken.data, taken.size);
    return limit ? value % limit : 0;
}

script random_script(trop_arena *arena, uint64_t seed, size_t size)
{
    uint8_t *bytes = TROP_NEW(arena, uint8_t, size);
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)trop_random_bits_at(trop_random_bits_at(seed, 0), i);
    return (script){bytes, size, arena};
}

void edit_numbers(script *s, void *data, size_t size, trop_dtype dtype)
{
    static const trop_dtype types[] = {TROP_U8, TROP_U8, TROP_I32, TROP_I64, TROP_F32, TROP_F64};
    static const double reals[] = {0,   1,   -1,   2,       7,        0.5, 1e-40,
                                   1e4, 3e9, -3e9, FLT_MAX, INFINITY, NAN};
    static const int64_t wholes[] = {
        0,         1,        -1, 2, 3, 4, 255, 65536, INT32_MAX, INT32_MIN, 1000000000000000,
        INT64_MAX, INT64_MIN};
    size_t stride = trop_dtype_bytes(dtype);
    dtype = dtype == TROP_U8 ? PICK(s, types) : dtype;
    size_t width = trop_dtype_bytes(dtype), how = below(s, 8);
    if (size < width)
        return;
    size_t places = (size - width) / stride + 1;
    char *at = (char *)data + stride * below(s, how % 2 ? places : TROP_MIN(places, 256));
    union {
        uint64_t whole;
        float single;
        double real;
    } value = {0};
    memcpy(&value, at, width);
    if (how / 2 == 0) {
        trop_bytes raw = take(s, width);
        memcpy(&value, raw.data, raw.size);
    } else if (dtype == TROP_F32) {
        value.single = (float)PICK(s, reals);
    } else if (dtype == TROP_F64) {
        value.real = how / 2 == 1 ? PICK(s, reals) * DBL_MAX : PICK(s, reals);
    } else {
        value.whole = how / 2 == 1 ? value.whole + below(s, 65) - 32 : (uint64_t)PICK(s, wholes);
    }
    bool fills = below(s, 8) == 1;
    do
        memcpy(at, &value, width);
    while (fills && (at += width) + width <= (char *)data + size);
}

static trop_bytes bytes_of(const char *text)
{
    return (trop_bytes){text, strlen(text)};
}

static trop_bytes pick_word(script *s, const char *const *words)
{
    size_t count = 1;
    while (words[count])
        count++;
    return bytes_of(words[below(s, count)]);
}

static bool is_in_number(int c)
{
    return isdigit(c) || c == '.';
}

static bool is_in_word(int c)
{
    return isalnum(c) || c == '_' || c == '.' || c == '-';
}

static bool is_in_line(int c)
{
    return c != '\n';
}

/* Widens a place in the text to the next run of such characters. */
static size_t find_run(trop_bytes text, size_t *at, bool (*belongs)(int))
{
    const unsigned char *c = (const unsigned char *)text.data;
    while (*at < text.size && !belongs(c[*at]))
        ++*at;
    size_t end = *at;
    while (*at > 0 && belongs(c[*at - 1]))
        --*at;
    while (end < text.size && belongs(c[end]))
        end++;
    return end - *at;
}

trop_bytes edit_text(script *s, trop_bytes text, const char *const *words)
{
    const char *const *numbers = TROP_WORDS(
        "0", "1", "2", "3", "5", "-1", "0.5", "40", "256", "65536", "8388608", "16777216",
        "2147483647", "9223372036854775807", "1e-45", "3e38", "1e308", "nan", "inf");
    size_t at = below(s, text.size + 1), cut = 0;
    trop_bytes put = {"", 0};
    switch (below(s, 8)) {
    case 0:
        put = pick_word(s, words);
        break;
    case 1:
        cut = below(s, 4);
        put = take(s, below(s, 5));
        break;
    case 2:
        cut = find_run(text, &at, is_in_line);
        break;
    case 3:
        put.size = find_run(text, &at, below(s, 2) ? is_in_line : is_in_word);
        put.data = text.data + at;
        at = below(s, text.size + 1);
        break;
    case 4:
    case 5:
        cut = find_run(text, &at, is_in_word);
        put = pick_word(s, words);
        break;
    default:
        cut = find_run(text, &at, is_in_number);
        put = pick_word(s, numbers);
    }
    cut = TROP_MIN(cut, text.size - at);
    size_t size = text.size - cut + put.size;
    char *edited = TROP_NEW(s->arena, char, size + 1);
    memcpy(edited, text.data, at);
    memcpy(edited + at, put.data, put.size);
    memcpy(edited + at + put.size, text.data + at + cut, text.size - at - cut);
    return (trop_bytes){edited, size};
}

static const char *const *const stored_words = TROP_WORDS(
    "true", "false", "null", "none", "auto", "", ",", ":", "[", "]", "{}", "[]", "\"", "\\u0000",
    "lstm", "gru", "nature", "small", "elu", "tanh", "gaussian", "squashed_gaussian",
    "deterministic", "categorical", "action_values", "goal_levels", "reward_levels",
    "cloned_levels", "guessed", "absent", "data", "episode", "error", "sac", "ppo", "dqn", "hac",
    "Pendulum-v1", "CartPole-v1", "BitFlip-v0", "ALE/Pong-v5", "bits=3", "*/", "F64", "U8", "I64");

static void *copy_of(script *s, const void *data, size_t size, size_t room)
{
    return memcpy(trop_arena_take(s->arena, TROP_MAX(size, room), 1), data, size);
}

static void edit_array(script *s, trop_array *array, bool changes_shape)
{
    size_t before = trop_array_bytes(array), axis = below(s, changes_shape ? array->rank + 2 : 0);
    int64_t growth = changes_shape ? (int64_t)below(s, 8) - 6 : 0;
    if (changes_shape && axis < (size_t)array->rank)
        array->shape[axis] = TROP_MAX(0, array->shape[axis] + growth);
    else if (changes_shape && axis == (size_t)array->rank)
        array->dtype = (trop_dtype)below(s, TROP_DTYPE_COUNT);
    else if (changes_shape)
        array->name = edit_text(s, bytes_of(array->name), stored_words).data;
    void *data = copy_of(s, array->data, before, trop_array_bytes(array));
    array->data = data;
    if (!changes_shape)
        edit_numbers(s, data, before, array->dtype);
}

/* Weights far outnumber the arrays that steer the code, and are all alike. */
static trop_array *pick_array(script *s, trop_array *arrays, int count)
{
    size_t i = below(s, count);
    for (int tries = 0; tries < 3 && arrays[i].rank == 3; tries++)
        i = below(s, count);
    return &arrays[i];
}

static void edit_metadata(script *s, trop_metadata *items, int count, const char *key)
{
    trop_metadata *item = &items[below(s, key ? 0 : count)];
    for (int i = 0; key && i < count; i++)
        item = strcmp(items[i].key, key) == 0 ? &items[i] : item;
    if (!key && below(s, 8) == 1)
        item->key = below(s, 2) ? "env_arg.0" : "lost";
    else
        item->value = edit_text(s, bytes_of(item->value), stored_words).data;
}

static void seal(script *s, const char *path, trop_bytes whole)
{
    static const char key[] = "\"" TROP_CHECKSUM_KEY "\":\"";
    char *stated = memmem(whole.data, whole.size, key, strlen(key));
    trop_safetensors_file file;
    trop_safetensors sorted;
    write_bytes(path, whole);
    if (!stated || trop_safetensors_peek(&file, path) != TROP_OK)
        return;
    assert_ok(trop_safetensors_sort(s->arena, &file.contents, &sorted));
    trop_checksum checksum = trop_safetensors_checksum(&sorted);
    trop_safetensors_close(&file);
    stated += strlen(key);
    memcpy(stated, checksum.text, TROP_MIN(8, whole.data + whole.size - stated));
    write_bytes(path, whole);
}

static void edit_header(script *s, const char *path)
{
    trop_bytes old;
    uint64_t size;
    assert_ok(trop_read_file(s->arena, path, 1 << 26, &old));
    memcpy(&size, old.data, sizeof size);
    trop_bytes data = {old.data + sizeof size + size, old.size - sizeof size - size};
    trop_bytes header = edit_text(s, (trop_bytes){old.data + sizeof size, size}, stored_words);
    size = header.size;
    size_t total = sizeof size + size + data.size;
    char *whole = copy_of(s, &size, sizeof size, total);
    memcpy(mempcpy(whole + sizeof size, header.data, size), data.data, data.size);
    if (below(s, 8) == 1)
        edit_numbers(s, whole, sizeof size, TROP_U64);
    seal(s, path, (trop_bytes){whole, below(s, 8) == 1 ? below(s, total) : total});
}

void write_edited(script *s, const char *original, const char *path)
{
    trop_safetensors_file file;
    assert_ok(trop_safetensors_peek(&file, original));
    trop_safetensors c = file.contents;
    trop_array *arrays = (trop_array *)c.arrays;
    trop_metadata *metadata = (trop_metadata *)c.metadata;
    size_t how = 0;
    while (s->left && (how = below(s, 16)) != 15) {
        if (how < 10)
            edit_array(s, pick_array(s, arrays, c.array_count), how == 9);
        else
            edit_metadata(s, metadata, c.metadata_count, how == 14 ? "spaces" : NULL);
    }
    /* The writer refuses text that is not UTF-8, and a name that stands twice. */
    if (trop_safetensors_write(path, &c) != TROP_OK)
        write_bytes(path, file.mapped);
    trop_safetensors_close(&file);
    if (how == 15)
        edit_header(s, path);
}
