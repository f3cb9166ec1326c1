#include "cluster.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/option.h"
#include "program.h"

#define PREFIX "tropism-pgtune-"

/* PostgreSQL refuses to run as root. *out is NULL for anyone else. */
static trop_status find_owner(const account **out)
{
    static account owner;
    *out = NULL;
    if (geteuid() != 0)
        return TROP_OK;
    const struct passwd *user = getpwnam("postgres");
    if (!user && !(user = getpwnam("nobody")))
        return trop_fail(TROP_BAD_INPUT, "PostgreSQL does not run as root, and there is no user "
                                         "postgres or nobody; run this as another user");
    owner = (account){user->pw_uid, user->pw_gid};
    *out = &owner;
    return TROP_OK;
}

/* `words` starts with the name of the program. The server inherits the log. */
static trop_status run(const char *folder, const char *const *words)
{
    path file, log = path_in(folder, "log"), data = path_in(folder, "server/data");
    const char *all[16] = {file.text, "-D", data.text};
    for (int i = 1; words[i]; i++)
        all[i + 2] = words[i];
    program p = {all, log.text};
    TROP_TRY(program_find(words[0], &file));
    TROP_TRY(find_owner(&p.account));
    return program_run(&p);
}

trop_status cluster_reserve(trop_arena *arena, const char **folder)
{
    const char *parent = getenv("TMPDIR");
    path resolved;
    parent = parent && *parent ? parent : "/tmp";
    if (!realpath(parent, resolved.text))
        return trop_fail_on_file(TROP_BAD_INPUT, "use TMPDIR,", parent);
    char *name = trop_arena_print(arena, "%s/" PREFIX "XXXXXX", resolved.text);
    TROP_TRY(arena->status);
    if (strlen(name) + sizeof "/server/.s.PGSQL.5432" > sizeof(struct sockaddr_un){0}.sun_path ||
        strpbrk(name, ",'\"\\$`\n"))
        return trop_fail(TROP_BAD_INPUT,
                         "%s is too long or too odd a path for PostgreSQL's socket; set TMPDIR to "
                         "another folder",
                         resolved.text);
    if (!mkdtemp(name))
        return trop_fail_on_file(TROP_FAILED, "make a folder in", parent);
    *folder = name;
    return TROP_OK;
}

static void clear_libpq_variables(void)
{
    for (int i = 0; environ[i]; i++) {
        char name[256];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(environ[i], "="), environ[i]);
        if (strncmp(name, "PG", 2) == 0 && getenv(name) && unsetenv(name) == 0)
            i = -1;
    }
}

/* Its superuser needs no password, so only the owner may enter the folder of its socket. */
static trop_status make_home(const char *folder, const char *home)
{
    const account *owner;
    TROP_TRY(find_owner(&owner));
    if (mkdir(home, 0700) != 0 ||
        (owner && (chown(home, owner->user, owner->group) != 0 || chmod(folder, 0711) != 0)))
        return trop_fail_on_file(TROP_FAILED, "make", home);
    return TROP_OK;
}

trop_status cluster_create(trop_arena *arena, const char *folder, dsn *out)
{
    path home = path_in(folder, "server");
    const char *listening = trop_arena_print(
        arena, "-c listen_addresses='' -c port=5432 -c unix_socket_directories='\"%s\"'",
        home.text);
    TROP_TRY(arena->status);
    clear_libpq_variables();
    TROP_TRY(make_home(folder, home.text));
    if (run(folder, TROP_WORDS("initdb", "--no-sync", "--auth=trust", "--username=postgres",
                               "--encoding=UTF8", "--locale=C")) != TROP_OK ||
        run(folder, TROP_WORDS("pg_ctl", "start", "--wait", "-o", listening)) != TROP_OK)
        return trop_fail(TROP_FAILED,
                         "could not make a server in %s (TMPDIR chooses the place): %s", folder,
                         trop_last_error());
    *out = (dsn){"port=5432 user=postgres dbname=postgres"};
    return dsn_set(arena, out, "host", home.text);
}

/* pg_ctl repeats the options of the last start. */
trop_status cluster_restart(const char *folder)
{
    return run(folder, TROP_WORDS("pg_ctl", "restart", "--wait", "--timeout=600", "--mode=fast"));
}

trop_status cluster_destroy(const char *folder)
{
    if (strncmp(last_name_of(folder), PREFIX, strlen(PREFIX)) != 0)
        return trop_fail(TROP_BAD_INPUT, "%s is no throwaway server's folder", folder);
    if (trop_path_exists(path_in(folder, "server/data/postmaster.pid").text) &&
        run(folder, TROP_WORDS("pg_ctl", "stop", "--wait", "--mode=immediate")) != TROP_OK &&
        run(folder, TROP_WORDS("pg_ctl", "status")) == TROP_OK)
        return trop_fail(TROP_FAILED, "the throwaway server in %s would not stop", folder);
    return remove_tree(folder);
}
