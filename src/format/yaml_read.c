/* Builds the tree from libyaml's events, so that each limit stops the parser as it is passed. */
#include "format/yaml.h"

#include <string.h>
#include <yaml.h>

#include "base/maths.h"
#include "format/file.h"

typedef struct anchor {
    const char *name;
    const trop_yaml *node;
    int size, height; /* Of the tree under it, */
    size_t bytes;     /* and of the text in that. */
    const struct anchor *earlier;
} anchor;

typedef struct {
    trop_arena *arena;
    const char *name;
    trop_bytes text;
    yaml_parser_t parser;
    yaml_event_t event; /* The one being looked at. */
    const anchor *anchors;
    int anchor_count, nodes, deepest;
    size_t bytes;
} reader;

#define refuse(r, line, ...) \
    (trop_format_error(__VA_ARGS__), \
     trop_fail(TROP_BAD_INPUT, "%s: line %d: %s", (r)->name, line, trop_last_error()))

static int current_line(const reader *r)
{
    return (int)r->event.start_mark.line + 1;
}

static int line_at(const reader *r, size_t offset)
{
    int line = 1;
    for (size_t i = 0; i < TROP_MIN(offset, r->text.size); i++)
        line += r->text.data[i] == '\n';
    return line;
}

/* Of the first such bytes, or 0. */
static int line_with(const reader *r, const char *bytes)
{
    const char *found = memmem(r->text.data, r->text.size, bytes, strlen(bytes));
    return found ? line_at(r, (size_t)(found - r->text.data)) : 0;
}

static trop_status explain_failure(const reader *r)
{
    const yaml_parser_t *parser = &r->parser;
    if (parser->error == YAML_MEMORY_ERROR)
        return trop_fail(TROP_FAILED, "out of memory while reading %s", r->name);
    if (parser->error == YAML_READER_ERROR)
        return refuse(r, line_at(r, parser->problem_offset), "%s; save it as UTF-8 text",
                      parser->problem);
    int line = (int)parser->problem_mark.line + 1, no_break = line_with(r, ":\u00A0");
    if (line == line_with(r, "```"))
        return refuse(r, line, "``` is Markdown's; remove those lines");
    if (no_break > 0 && no_break <= line)
        return refuse(r, no_break, "a no-break space follows the colon; type a plain one");
    bool is_at_tab =
        parser->buffer.pointer < parser->buffer.last && *parser->buffer.pointer == '\t';
    if (parser->error == YAML_SCANNER_ERROR && is_at_tab)
        return refuse(r, line, "YAML does not allow a tab here; indent with spaces");
    if (parser->context)
        return refuse(r, line, "%s, %s that starts on line %d", parser->problem, parser->context,
                      (int)parser->context_mark.line + 1);
    return refuse(r, line, "%s", parser->problem);
}

static trop_status advance(reader *r)
{
    yaml_event_delete(&r->event);
    return yaml_parser_parse(&r->parser, &r->event) ? TROP_OK : explain_failure(r);
}

static trop_status count_nodes(reader *r, int count, size_t bytes, int depth)
{
    r->nodes += count;
    r->bytes += bytes;
    r->deepest = TROP_MAX(r->deepest, depth);
    if (depth > TROP_YAML_MOST_DEPTH)
        return refuse(r, current_line(r), "nested deeper than the limit of %d levels",
                      TROP_YAML_MOST_DEPTH);
    if (r->nodes > TROP_YAML_MOST_NODES)
        return refuse(r, current_line(r), "more than the limit of %d values, counting aliases",
                      TROP_YAML_MOST_NODES);
    if (r->bytes > TROP_YAML_MOST_BYTES)
        return refuse(r, current_line(r), "more than the limit of %d bytes, counting aliases",
                      TROP_YAML_MOST_BYTES);
    return TROP_OK;
}

/* A copy shares the original's children, which no longer change. */
static trop_status copy_node(reader *r, const trop_yaml *original, trop_yaml **copy)
{
    *copy = TROP_NEW(r->arena, trop_yaml, 1);
    if (!*copy)
        return TROP_FAILED;
    **copy = *original;
    (*copy)->next = NULL;
    return TROP_OK;
}

static trop_status read_alias(reader *r, int depth, trop_yaml **out)
{
    const char *name = (const char *)r->event.data.alias.anchor;
    const anchor *found = r->anchors;
    while (found && strcmp(found->name, name) != 0)
        found = found->earlier;
    if (!found)
        return refuse(r, current_line(r), "*%s has no finished anchor &%s above it", name, name);
    TROP_TRY(count_nodes(r, found->size, found->bytes, depth + found->height));
    TROP_TRY(copy_node(r, found->node, out));
    (*out)->key = NULL;
    (*out)->line = current_line(r);
    return TROP_OK;
}

static trop_status add_member(reader *r, trop_yaml *mapping, trop_yaml *member)
{
    if (mapping->count == TROP_YAML_MOST_NAMES)
        return refuse(r, member->line, "more than the limit of %d keys", TROP_YAML_MOST_NAMES);
    trop_yaml_append(mapping, member);
    return TROP_OK;
}

/* What is there already wins: the mapping's own keys, then the earlier of the merged ones. */
static trop_status merge(reader *r, trop_yaml *mapping, const trop_yaml *source)
{
    if (source->kind != TROP_YAML_MAPPING)
        return refuse(r, source->line, "\"<<\" needs a mapping, or a list of mappings");
    for (const trop_yaml *member = source->first; member; member = member->next) {
        if (trop_yaml_get(mapping, member->key))
            continue;
        trop_yaml *copy;
        TROP_TRY(copy_node(r, member, &copy));
        TROP_TRY(add_member(r, mapping, copy));
    }
    return TROP_OK;
}

static trop_status merge_all(reader *r, trop_yaml *mapping, const trop_yaml *sources)
{
    if (sources->kind != TROP_YAML_SEQUENCE)
        return merge(r, mapping, sources);
    for (const trop_yaml *source = sources->first; source; source = source->next)
        TROP_TRY(merge(r, mapping, source));
    return TROP_OK;
}

static trop_status keep_anchor(reader *r, const anchor *made)
{
    if (r->anchor_count++ == TROP_YAML_MOST_NAMES)
        return refuse(r, made->node->line, "more than the limit of %d anchors",
                      TROP_YAML_MOST_NAMES);
    anchor *kept = TROP_NEW(r->arena, anchor, 1);
    if (!kept)
        return TROP_FAILED;
    *kept = *made;
    r->anchors = kept;
    return TROP_OK;
}

/* Any other tag, such as !!python/object, changes what the value means. */
static trop_status check_tag(const reader *r, const char *tag)
{
    static const char *const harmless[] = {
        YAML_NULL_TAG,  YAML_BOOL_TAG, YAML_STR_TAG, YAML_INT_TAG,
        YAML_FLOAT_TAG, YAML_SEQ_TAG,  YAML_MAP_TAG, "tag:yaml.org,2002:python/tuple"};
    for (int i = 0; i < TROP_COUNT(harmless); i++)
        if (strcmp(tag, harmless[i]) == 0)
            return TROP_OK;
    return refuse(r, current_line(r), "the tag %.200s is not supported; write a plain value", tag);
}

/* Makes the node that the event starts, and copies its anchor's name if it has one. */
static trop_status start_node(reader *r, trop_yaml **out, const char **anchor_name)
{
    const yaml_event_t *event = &r->event;
    const yaml_char_t *tag, *name;
    if (event->type == YAML_SCALAR_EVENT) {
        const char *text = (const char *)event->data.scalar.value;
        if (strlen(text) != event->data.scalar.length)
            return refuse(r, current_line(r), "text may not hold a NUL character");
        *out = trop_yaml_add_text(r->arena, NULL, NULL, text);
        tag = event->data.scalar.tag;
        name = event->data.scalar.anchor;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        *out = trop_yaml_add_sequence(r->arena, NULL, NULL);
        tag = event->data.sequence_start.tag;
        name = event->data.sequence_start.anchor;
    } else {
        *out = trop_yaml_add_mapping(r->arena, NULL, NULL);
        tag = event->data.mapping_start.tag;
        name = event->data.mapping_start.anchor;
    }
    *anchor_name = name ? trop_arena_print(r->arena, "%s", (const char *)name) : NULL;
    if (!*out || (name && !*anchor_name))
        return TROP_FAILED;
    (*out)->line = current_line(r);
    (*out)->is_quoted =
        event->type == YAML_SCALAR_EVENT && event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE;
    return tag ? check_tag(r, (const char *)tag) : TROP_OK;
}

static trop_status read_node(reader *r, int depth, trop_yaml **out);

static trop_status read_member(reader *r, int depth, trop_yaml *mapping, const trop_yaml **merged)
{
    trop_yaml *key, *value;
    TROP_TRY(read_node(r, depth, &key));
    if (key->kind != TROP_YAML_SCALAR)
        return refuse(r, key->line, "a key must be text, not a list or a mapping");
    TROP_TRY(advance(r));
    TROP_TRY(read_node(r, depth, &value));
    value->key = key->text;
    value->line = key->line;

    bool is_merge = !key->is_quoted && strcmp(key->text, "<<") == 0;
    const trop_yaml *twin = is_merge ? *merged : trop_yaml_get(mapping, key->text);
    if (twin)
        return refuse(r, key->line, "\"%.200s\" was already given on line %d; remove one",
                      key->text, twin->line);
    if (!is_merge)
        return add_member(r, mapping, value);
    *merged = value;
    return TROP_OK;
}

static trop_status read_children(reader *r, int depth, trop_yaml *parent)
{
    const trop_yaml *merged = NULL;
    TROP_TRY(advance(r));
    while (r->event.type != YAML_MAPPING_END_EVENT && r->event.type != YAML_SEQUENCE_END_EVENT) {
        if (parent->kind == TROP_YAML_MAPPING) {
            TROP_TRY(read_member(r, depth, parent, &merged));
        } else {
            trop_yaml *item;
            TROP_TRY(read_node(r, depth, &item));
            trop_yaml_append(parent, item);
        }
        TROP_TRY(advance(r));
    }
    return merged ? merge_all(r, parent, merged) : TROP_OK;
}

/* From the node's first event to its last. */
static trop_status read_node(reader *r, int depth, trop_yaml **out)
{
    if (r->event.type == YAML_ALIAS_EVENT)
        return read_alias(r, depth, out);
    int nodes_before = r->nodes, deepest_before = r->deepest;
    size_t bytes_before = r->bytes;
    r->deepest = 0;
    const char *anchor_name;
    bool is_text = r->event.type == YAML_SCALAR_EVENT;
    TROP_TRY(count_nodes(r, 1, is_text ? r->event.data.scalar.length : 0, depth));
    TROP_TRY(start_node(r, out, &anchor_name));
    if (!is_text)
        TROP_TRY(read_children(r, depth + 1, *out));
    anchor made = {
        anchor_name, *out, r->nodes - nodes_before, r->deepest - depth, r->bytes - bytes_before,
        r->anchors};
    r->deepest = TROP_MAX(r->deepest, deepest_before);
    return anchor_name ? keep_anchor(r, &made) : TROP_OK;
}

static trop_status read_document(reader *r, const trop_yaml **root)
{
    TROP_TRY(advance(r)); /* To the start of the stream, then of a document if there is one. */
    TROP_TRY(advance(r));
    trop_yaml *node = NULL;
    if (r->event.type == YAML_DOCUMENT_START_EVENT) {
        TROP_TRY(advance(r));
        TROP_TRY(read_node(r, 0, &node));
        TROP_TRY(advance(r));
        TROP_TRY(advance(r));
    }
    if (r->event.type != YAML_STREAM_END_EVENT)
        return refuse(r, current_line(r), "a second document starts here; keep only one");
    bool is_empty = !node || (node->text && !node->text[0] && !node->is_quoted);
    *root = is_empty ? trop_yaml_add_mapping(r->arena, NULL, NULL) : node;
    return *root ? TROP_OK : TROP_FAILED;
}

/* libyaml compares each %TAG directive with all before it, and gives no event meanwhile. */
static trop_status check_directives(const char *name, trop_bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '%';
    if (count > TROP_YAML_MOST_PERCENT_SIGNS)
        return trop_fail(TROP_BAD_INPUT, "%s has %zu percent signs, but the limit is %d", name,
                         count, TROP_YAML_MOST_PERCENT_SIGNS);
    return TROP_OK;
}

static trop_status parse_bytes(trop_arena *arena, const char *name, trop_bytes text,
                               const trop_yaml **root)
{
    reader r = {.arena = arena, .name = name, .text = text};
    TROP_TRY(check_directives(name, text));
    if (!yaml_parser_initialize(&r.parser))
        return explain_failure(&r);
    yaml_parser_set_input_string(&r.parser, (const unsigned char *)text.data, text.size);
    trop_status status = read_document(&r, root);
    yaml_event_delete(&r.event);
    yaml_parser_delete(&r.parser);
    return status;
}

trop_status trop_yaml_load(trop_arena *arena, const char *path, const trop_yaml **root)
{
    trop_bytes text;
    TROP_TRY(trop_read_file(arena, path, TROP_YAML_MOST_BYTES, &text));
    return parse_bytes(arena, path, text, root);
}

trop_status trop_yaml_parse(trop_arena *arena, const char *name, const char *text,
                            const trop_yaml **root)
{
    if (strlen(text) > TROP_YAML_MOST_BYTES)
        return trop_fail(TROP_BAD_INPUT, "%s is larger than the limit of %d bytes", name,
                         TROP_YAML_MOST_BYTES);
    return parse_bytes(arena, name, (trop_bytes){text, strlen(text)}, root);
}
