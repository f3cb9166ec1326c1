#include "conf.h"

#include <math.h>
#include <string.h>

#include "files.h"

static char *trimmed(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (char *end = text + strlen(text); end > text && strchr(unwanted, end[-1]);)
        *--end = '\0';
    return text;
}

/* No knob's value has a # or a quote in it. */
static trop_status read_line(char *line, const knob_set *knobs, setting *out)
{
    line[strcspn(line, "#")] = '\0';
    line = trimmed(line, " \t\r");
    if (!*line)
        return TROP_OK;
    const char *name = strsep(&line, " \t="), *text = line ? trimmed(line, " \t='") : "";
    for (int i = 0; i < knobs->count; i++) {
        const knob *k = &knobs->list[i];
        if (!trop_same_name(k->name, name))
            continue;
        double value = knob_parse(k, text);
        if (isnan(value))
            return trop_fail(TROP_BAD_INPUT, "%s cannot be \"%s\"; write a value such as %s", name,
                             text, knob_text(k, k->most).text);
        out->values[i] = value == k->original ? NAN : value;
        return TROP_OK;
    }
    return trop_fail(TROP_BAD_INPUT,
                     "%s is not among the knobs being tuned; it must be in the catalogue, and may "
                     "need --restart-command or --trade-durability. Lines read NAME = VALUE",
                     name);
}

trop_status conf_read(trop_arena *arena, const char *file, const knob_set *knobs, setting *out)
{
    char *text;
    TROP_TRY(read_text(arena, file, &text));
    *out = setting_as_found();
    for (int line = 1; text; line++)
        if (read_line(strsep(&text, "\n"), knobs, out) != TROP_OK)
            return trop_fail(TROP_BAD_INPUT, "%s, line %d: %s", file, line, trop_last_error());
    return TROP_OK;
}

void conf_print(FILE *out, const knob_set *knobs, const setting *s)
{
    for (int i = 0; i < knobs->count; i++) {
        const knob *k = &knobs->list[i];
        if (!isnan(s->values[i]))
            fprintf(out, "%s = '%s'  # was %s%s\n", k->name, knob_text(k, s->values[i]).text,
                    k->original_text, k->needs_restart ? "; needs a restart" : "");
    }
}
