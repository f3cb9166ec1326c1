#include "program.h"

#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "signals.h"

static bool become(const account *a)
{
    return setgroups(0, NULL) == 0 && setgid(a->group) == 0 && setuid(a->user) == 0 &&
           chdir("/") == 0;
}

/* In a session of its own, Ctrl-C at the terminal cannot cut a restart in half. */
static void execute(const program *p, int output)
{
    setsid();
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    signal(SIGPIPE, SIG_DFL);
    if (p->alarm_seconds > 0)
        signal(SIGALRM, SIG_IGN); /* Until it has a handler of its own. */
    if (p->password)
        setenv("PGPASSWORD", p->password, true);
    if (!p->keeps_language)
        setenv("LC_ALL", "C", true);
    if (!p->account || become(p->account)) {
        if (p->is_expendable)
            prctl(PR_SET_PDEATHSIG, SIGKILL);
        execv(p->words[0], (char *const *)p->words);
    }
    perror(p->words[0]);
    _exit(127);
}

static trop_status await(const program *p, pid_t child, int *ending)
{
    double started = trop_seconds();
    while (waitpid(child, ending, WNOHANG) == 0) {
        double elapsed = trop_seconds() - started, to_alarm = p->alarm_seconds - elapsed;
        trop_status status = p->is_expendable ? check_for_stop() : TROP_OK;
        if (status == TROP_OK && p->most_seconds > 0 && elapsed > p->most_seconds)
            status = trop_fail(TROP_FAILED, "%s had not finished after %.0f s",
                               last_name_of(p->words[0]), p->most_seconds);
        if (status != TROP_OK) {
            kill(-child, SIGKILL);
            kill(child, SIGKILL);
            waitpid(child, ending, 0);
            return status;
        }
        if (p->alarm_seconds > 0 && to_alarm <= 0)
            kill(child, SIGALRM);
        pause_for(to_alarm > 0 && to_alarm < 0.05 ? to_alarm : 0.05);
    }
    return TROP_OK;
}

/* A client's first error is the cause of the others. A server's last words are. */
static trop_status fail_with_cause(const program *p, off_t from, int ending)
{
    char line[400], cause[sizeof line] = "";
    bool is_fatal = false;
    FILE *in = fopen(p->output, "re");
    if (in && fseeko(in, from, SEEK_SET) == 0) {
        while (fgets(line, sizeof line, in)) {
            line[strcspn(line, "\r\n")] = '\0';
            bool is_error = strcasestr(line, "error: ");
            if (is_error || strstr(line, "FATAL: ") || (*line && !is_fatal))
                memcpy(cause, line, sizeof line);
            if (is_error)
                break;
            is_fatal |= strstr(line, "FATAL: ") != NULL;
        }
    }
    if (in)
        fclose(in);
    if (WIFSIGNALED(ending))
        return trop_fail(TROP_FAILED, "%s was ended by signal %d", last_name_of(p->words[0]),
                         WTERMSIG(ending));
    if (!*cause)
        return trop_fail(TROP_FAILED, "it exited with status %d", WEXITSTATUS(ending));
    return trop_fail(TROP_FAILED, "%s", cause);
}

trop_status program_run(const program *p)
{
    int output = open(p->output, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (output < 0)
        return trop_fail_on_file(TROP_FAILED, "write", p->output);
    off_t from = lseek(output, 0, SEEK_END);
    pid_t child = fork();
    if (child == 0)
        execute(p, output);
    trop_status status = child < 0 ? trop_fail_on_file(TROP_FAILED, "run", p->words[0]) : TROP_OK;
    close(output);
    TROP_TRY(status);
    int ending = -1;
    TROP_TRY(await(p, child, &ending));
    return ending == 0 ? TROP_OK : fail_with_cause(p, from, ending);
}

static bool find_on_path(const char *name, path *found)
{
    for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
        int length = (int)strcspn(rest, ":");
        snprintf(found->text, sizeof found->text, "%.*s/%s", length, rest, name);
        if (*rest == '/' && access(found->text, X_OK) == 0)
            return true;
        rest += length;
    }
    return false;
}

static bool find_newest(const char *name, path *found)
{
    glob_t matches;
    *found->text = '\0';
    if (glob(path_in("/usr/{lib/postgresql/,pgsql-}*/bin", name).text, GLOB_BRACE, NULL, &matches))
        return false;
    for (size_t i = 0; i < matches.gl_pathc; i++)
        if (strverscmp(matches.gl_pathv[i], found->text) > 0)
            snprintf(found->text, sizeof found->text, "%s", matches.gl_pathv[i]);
    globfree(&matches);
    return true;
}

trop_status program_find(const char *name, path *found)
{
    bool is_chosen_by_path = find_on_path("pg_ctl", found);
    if ((!is_chosen_by_path && find_newest(name, found)) || find_on_path(name, found))
        return TROP_OK;
    return trop_fail(TROP_BAD_INPUT,
                     "PostgreSQL's %s was not found; install Debian's postgresql, or put the "
                     "folder that holds it on the PATH",
                     name);
}
