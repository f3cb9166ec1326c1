#include "auto_conf.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "files.h"

/* pg_control starts with the system identifier. */
bool auto_conf_is_in_reach(const journal *j)
{
    if (!j->data_folder || access(j->data_folder, W_OK) != 0)
        return false;
    FILE *in = fopen(path_in(j->data_folder, "global/pg_control").text, "rbe");
    int64_t id;
    bool is_same = in && fread(&id, sizeof id, 1, in) && id == strtoll(j->system_id, NULL, 10);
    if (in)
        fclose(in);
    return is_same;
}

typedef struct {
    const journal *journal;
    const char *text;
    mode_t mode;
} old_file;

static bool sets_a_knob(const journal *j, const char *line)
{
    line += strspn(line, " \t");
    size_t length = strcspn(line, " \t=\n");
    for (const original *o = j->originals; o < j->originals + j->count; o++)
        if (strlen(o->name) == length && strncasecmp(line, o->name, length) == 0)
            return true;
    return false;
}

/* An entry is a number or a word, since no knob is free text. */
static trop_status write_mended(FILE *out, const void *context)
{
    const old_file *old = context;
    const journal *j = old->journal;
    fchmod(fileno(out), old->mode);
    for (const char *line = old->text; *line; line += *line == '\n') {
        int length = (int)strcspn(line, "\n");
        if (!sets_a_knob(j, line))
            fprintf(out, "%.*s\n", length, line);
        line += length;
    }
    for (const original *o = j->originals; o < j->originals + j->count; o++)
        if (o->entry)
            fprintf(out, "%s = '%s'\n", o->name, o->entry);
    return TROP_OK;
}

static trop_status mend(const journal *j, const char *file)
{
    struct stat info;
    if (stat(file, &info) != 0)
        return trop_fail_on_file(TROP_FAILED, "read", file);
    trop_arena arena = {0};
    char *text;
    trop_status status = read_text(&arena, file, &text);
    if (status == TROP_OK)
        status = trop_write_atomically(file, write_mended, &(old_file){j, text, info.st_mode});
    trop_arena_free(&arena);
    return status;
}

/* Root does it as the folder's owner, who must be able to read the new file. */
trop_status auto_conf_put_back(const journal *j)
{
    struct stat owner;
    if (!auto_conf_is_in_reach(j) || stat(j->data_folder, &owner) != 0)
        return trop_fail(TROP_FAILED, "its postgresql.auto.conf cannot be written from here");
    path file = path_in(j->data_folder, "postgresql.auto.conf");
    if (geteuid() != 0)
        return mend(j, file.text);
    gid_t group = getegid();
    trop_status status = setegid(owner.st_gid) == 0 && seteuid(owner.st_uid) == 0
                             ? mend(j, file.text)
                             : trop_fail_on_file(TROP_FAILED, "become the owner of", file.text);
    if (seteuid(0) != 0 || setegid(group) != 0)
        return trop_fail_on_file(TROP_FAILED, "become root again after writing", file.text);
    return status;
}
