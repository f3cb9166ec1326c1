#include <ctype.h>
#include <string.h>

#include "base/text.h"
#include "cli/command.h"

enum { SPARE_WORDS = 4 };

/* These never take the next word as their value. */
static bool is_switch(const char *name)
{
    static const char *const switches[] = {"json",  "help",  "version", "overwrite",
                                           "check", "quiet", "render",  "replay"};
    for (int i = 0; i < TROP_COUNT(switches); i++)
        if (trop_same_name(name, switches[i]))
            return true;
    return false;
}

static bool is_flag(const char *argument)
{
    return strncmp(argument, "--", 2) == 0;
}

trop_status trop_parse_arguments(trop_command *command, int count, char **arguments)
{
    command->arguments = arguments;
    command->argument_count = count;
    command->words = TROP_NEW(&command->arena, const char *, count + SPARE_WORDS);
    command->flags = TROP_NEW(&command->arena, trop_flag, count);
    for (int i = 0; i < count && command->arena.status == TROP_OK; i++) {
        const char *argument = strcmp(arguments[i], "-h") == 0 ? "--help" : arguments[i];
        if (!is_flag(argument)) {
            command->words[command->word_count++] = argument;
            continue;
        }
        int length = (int)strcspn(argument + 2, "=");
        trop_flag flag = {trop_arena_print(&command->arena, "%.*s", length, argument + 2)};
        if (argument[2 + length] == '=')
            flag.value = argument + 2 + length + 1;
        else if (flag.name && !is_switch(flag.name) && i + 1 < count && !is_flag(arguments[i + 1]))
            flag.value = arguments[++i];
        command->flags[command->flag_count++] = flag;
    }
    return command->arena.status;
}

const trop_flag *trop_peek_flag(const trop_command *command, const char *name)
{
    for (int i = command->flag_count - 1; i >= 0; i--)
        if (trop_same_name(command->flags[i].name, name))
            return &command->flags[i];
    return NULL;
}

static const trop_flag *take(trop_command *command, const char *name)
{
    for (trop_flag *flag = command->flags; flag < command->flags + command->flag_count; flag++)
        flag->is_taken |= trop_same_name(flag->name, name);
    return trop_peek_flag(command, name);
}

trop_status trop_take_option(trop_command *command, const trop_option *option, void *value)
{
    const trop_flag *flag = take(command, option->name);
    if (flag && option->type != TROP_OPTION_BOOL && (!flag->value || !*flag->value))
        return trop_fail(TROP_BAD_INPUT, "--%s needs a value after it", flag->name);
    const char *text = !flag ? option->fallback : flag->value ? flag->value : "true";
    return text ? trop_option_parse(option, text, value) : TROP_OK;
}

trop_status trop_take_text(trop_command *command, const char *name, const char **value)
{
    *value = NULL;
    return trop_take_option(command, &(trop_option){TROP_OPTION_TEXT, name}, (void *)value);
}

trop_status trop_take_switch(trop_command *command, const char *name, bool *value)
{
    return trop_take_option(command, &(trop_option){TROP_OPTION_BOOL, name, "false"}, value);
}

trop_status trop_take_output(trop_command *command, const char *name, const char *ending,
                             const char **path)
{
    TROP_TRY(trop_take_text(command, name, path));
    if (*path && !trop_has_ending(*path, ending))
        return trop_fail(TROP_BAD_INPUT, "--%s is \"%s\", but must name a file that ends in %s",
                         name, *path, ending);
    return TROP_OK;
}

trop_status trop_take_seed(trop_command *command, uint64_t *seed)
{
    return trop_take_option(command, &(trop_option){TROP_OPTION_INT, "seed", "0", 0, 9e15}, seed);
}

trop_status trop_take_all(trop_command *command, const char *name, const char *const **out)
{
    const char **values = TROP_NEW(&command->arena, const char *, command->flag_count + 1);
    TROP_TRY(command->arena.status);
    *out = values;
    for (trop_flag *flag = command->flags; flag < command->flags + command->flag_count; flag++) {
        if (!trop_same_name(flag->name, name))
            continue;
        if (!flag->value || !*flag->value)
            return trop_fail(TROP_BAD_INPUT, "--%s needs a value after it", flag->name);
        flag->is_taken = true;
        *values++ = flag->value;
    }
    return TROP_OK;
}

trop_status trop_take_rest(trop_command *command, const char *bare, const char *const **out)
{
    const char **rest = TROP_NEW(&command->arena, const char *, command->flag_count + 1);
    *out = rest;
    for (int i = 0; rest && i < command->flag_count; i++) {
        const trop_flag *flag = &command->flags[i];
        if (!flag->is_taken)
            *rest++ = trop_arena_print(&command->arena, "%s=%s", flag->name,
                                       flag->value ? flag->value : bare);
    }
    return command->arena.status;
}

static void set_env_arg(const char **args, const char *arg)
{
    size_t key = strcspn(arg, "=") + 1;
    while (*args && strncmp(*args, arg, key) != 0)
        args++;
    *args = arg;
}

trop_status trop_take_env_args(trop_command *command, const char *const *earlier,
                               const char *const **out)
{
    int count = 0;
    while (earlier && earlier[count])
        count++;
    const char **args = TROP_NEW(&command->arena, const char *, count + command->flag_count + 1);
    TROP_TRY(command->arena.status);
    for (int i = 0; i < count; i++)
        args[i] = earlier[i];
    for (trop_flag *flag = command->flags; flag < command->flags + command->flag_count; flag++) {
        if (trop_same_name(flag->name, "env-workers")) {
            /* It travels as an argument, which the provider of Gymnasium's environments takes. */
            *flag = (trop_flag){"env-arg", trop_arena_print(&command->arena, "env_workers=%s",
                                                            flag->value ? flag->value : "")};
            TROP_TRY(command->arena.status);
        }
        if (!trop_same_name(flag->name, "env-arg"))
            continue;
        if (!flag->value || *flag->value == '=' || !strchr(flag->value, '='))
            return trop_fail(TROP_BAD_INPUT,
                             "--env-arg is \"%s\", but must be KEY=VALUE, as in g=9.81",
                             flag->value ? flag->value : "");
        flag->is_taken = true;
        set_env_arg(args, flag->value);
    }
    *out = args;
    return TROP_OK;
}

trop_status trop_refuse_other_flags(const trop_command *command)
{
    const trop_subcommand *subcommand = command->subcommand;
    for (int i = 0; i < command->flag_count; i++)
        if (!command->flags[i].is_taken)
            return trop_fail(TROP_BAD_INPUT, "%s has no flag --%s\nusage: tropism %s %s\n%s",
                             subcommand->name, command->flags[i].name, subcommand->name,
                             subcommand->arguments, subcommand->flags);
    return TROP_OK;
}

const char *trop_shell_word(trop_arena *arena, const char *text)
{
    const char *word = "";
    for (const char *c = text; *c && word; c++) {
        bool is_plain = isalnum((unsigned char)*c) || *c & 0x80 || strchr("/._-+=:,@", *c);
        word = trop_arena_print(arena,
                                *c == '\n' ? "%s'%c'"
                                : is_plain ? "%s%c"
                                           : "%s\\%c",
                                word, *c);
    }
    return word ? word : "RUN";
}
