#include "format/yaml.h"

#include <string.h>
#include <yaml.h>

#include "base/shortage.h"
#include "format/file.h"

/* `is_made` is what the call that filled the event returned. */
static trop_status emit(yaml_emitter_t *emitter, yaml_event_t *event, int is_made)
{
    if (is_made && yaml_emitter_emit(emitter, event))
        return TROP_OK;
    return trop_fail(TROP_FAILED, "%s", emitter->problem ? emitter->problem : "out of memory");
}

static trop_status emit_text(yaml_emitter_t *emitter, const char *text, bool is_quoted)
{
    /* libyaml quotes what its own syntax needs, but knows nothing of merges or of null. */
    bool is_special = !text[0] || strcmp(text, "<<") == 0;
    yaml_scalar_style_t style = is_quoted || is_special || strchr(text, '\n')
                                    ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                    : YAML_ANY_SCALAR_STYLE;
    yaml_event_t event;
    if (!yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, true, true,
                                      style))
        return trop_fail(TROP_BAD_INPUT, "\"%.200s\" is not UTF-8 text", text);
    return emit(emitter, &event, true);
}

static bool holds_only_scalars(const trop_yaml *node)
{
    const trop_yaml *item = node->first;
    while (item && item->kind == TROP_YAML_SCALAR)
        item = item->next;
    return !item;
}

static trop_status emit_node(yaml_emitter_t *emitter, const trop_yaml *node, int depth)
{
    if (depth > TROP_YAML_MOST_DEPTH)
        return trop_fail(TROP_BAD_INPUT, "nested deeper than %d levels", TROP_YAML_MOST_DEPTH);
    if (node->kind == TROP_YAML_SCALAR)
        return emit_text(emitter, node->text, node->is_quoted);

    bool is_mapping = node->kind == TROP_YAML_MAPPING;
    yaml_sequence_style_t style =
        holds_only_scalars(node) ? YAML_FLOW_SEQUENCE_STYLE : YAML_BLOCK_SEQUENCE_STYLE;
    yaml_event_t event;
    TROP_TRY(emit(emitter, &event,
                  is_mapping
                      ? yaml_mapping_start_event_initialize(&event, NULL, NULL, true,
                                                            YAML_BLOCK_MAPPING_STYLE)
                      : yaml_sequence_start_event_initialize(&event, NULL, NULL, true, style)));
    for (const trop_yaml *child = node->first; child; child = child->next) {
        if (is_mapping)
            TROP_TRY(emit_text(emitter, child->key, false));
        TROP_TRY(emit_node(emitter, child, depth + 1));
    }
    return emit(emitter, &event,
                is_mapping ? yaml_mapping_end_event_initialize(&event)
                           : yaml_sequence_end_event_initialize(&event));
}

static trop_status emit_document(yaml_emitter_t *emitter, const trop_yaml *root)
{
    yaml_event_t event;
    TROP_TRY(emit(emitter, &event, yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING)));
    TROP_TRY(emit(emitter, &event,
                  yaml_document_start_event_initialize(&event, NULL, NULL, NULL, true)));
    TROP_TRY(emit_node(emitter, root, 0));
    TROP_TRY(emit(emitter, &event, yaml_document_end_event_initialize(&event, true)));
    return emit(emitter, &event, yaml_stream_end_event_initialize(&event));
}

/* The stream remembers a failure, which trop_write_atomically reports with its cause. */
static int put_bytes(void *out, unsigned char *bytes, size_t size)
{
    fwrite(bytes, 1, size, out);
    return true;
}

typedef struct {
    const char *path;
    const trop_yaml *root;
} document;

static trop_status write_document(FILE *out, const void *context)
{
    const document *d = context;
    yaml_emitter_t emitter;
    if (!yaml_emitter_initialize(&emitter))
        return trop_fail(TROP_FAILED, "could not write %s: out of memory", d->path);
    yaml_emitter_set_output(&emitter, put_bytes, out);
    yaml_emitter_set_unicode(&emitter, true);
    yaml_emitter_set_width(&emitter, -1);
    errno = 0;
    trop_status status = trop_blame_memory(emit_document(&emitter, d->root));
    yaml_emitter_delete(&emitter);
    if (status != TROP_OK)
        return trop_fail(status, "could not write %s: %s", d->path, trop_last_error());
    return TROP_OK;
}

trop_status trop_yaml_save(const char *path, const trop_yaml *root)
{
    return trop_write_atomically(path, write_document, &(document){path, root});
}
