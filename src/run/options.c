#include "run/options.h"

#include "base/text.h"

#define TROP_OPTIONS_STRUCT trop_run_options
const trop_option_group trop_run_group = TROP_OPTION_GROUP(TROP_RUN_OPTIONS);

static trop_status init(trop_options *options)
{
    const trop_algorithm *algorithm = options->algorithm;
    const trop_option_group *const groups[] = {&trop_run_group, algorithm->options, NULL};
    trop_settings *settings = &options->settings;
    TROP_TRY(trop_settings_init(settings, &options->arena, algorithm->name, groups,
                                algorithm->defaults));
    options->infos = TROP_NEW(&options->arena, trop_option_info, settings->count);
    for (int i = 0; options->infos && i < settings->count; i++) {
        const trop_option *option = settings->list[i].option;
        const char *accepts =
            trop_arena_print(&options->arena, "%s", trop_option_range(option).text);
        options->infos[i] =
            (trop_option_info){option->name, settings->list[i].fallback, accepts, option->help};
    }
    return options->arena.status;
}

trop_status trop_options_create(const char *algorithm, trop_options **out)
{
    trop_options made = {0};
    *out = NULL;
    TROP_TRY(trop_algorithm_find(algorithm ? algorithm : "", &made.algorithm));
    trop_options *options = TROP_NEW(&made.arena, trop_options, 1);
    if (!options)
        return TROP_FAILED;
    *options = made;
    trop_status status = init(options);
    if (status == TROP_OK)
        *out = options;
    else
        trop_options_free(options);
    return status;
}

trop_status trop_options_copy(const trop_options *options, trop_options **out)
{
    trop_status status = trop_options_create(options->algorithm->name, out);
    for (int i = 0; status == TROP_OK && i < options->settings.count; i++) {
        const trop_setting *setting = &options->settings.list[i];
        status = trop_options_set(*out, setting->option->name, setting->text);
    }
    if (status != TROP_OK) {
        trop_options_free(*out);
        *out = NULL;
    }
    return status;
}

void trop_options_free(trop_options *options)
{
    if (options)
        trop_arena_free(&options->arena);
}

trop_status trop_options_set(trop_options *options, const char *name, const char *value)
{
    /* Other libraries' names, which look nothing like ours. */
    static const char *const ours[][2] = {{"lr", "learning_rate"},      {"n_timesteps", "steps"},
                                          {"total_timesteps", "steps"}, {"timesteps", "steps"},
                                          {"num_envs", "n_envs"},       {"discount", "gamma"}};
    for (int i = 0; name && i < TROP_COUNT(ours); i++)
        if (trop_same_name(name, ours[i][0]))
            return trop_fail(TROP_BAD_INPUT, "%s has no option \"%s\"; did you mean \"%s\"?",
                             options->algorithm->name, name, ours[i][1]);
    if (name && !trop_settings_find(&options->settings, name) && *trop_algorithms_with(name).text)
        return trop_fail(TROP_BAD_INPUT, "%s has no option \"%s\"; leave it out, or use %s",
                         options->algorithm->name, name, trop_algorithms_with(name).text);
    return trop_settings_set(&options->settings, name ? name : "", value ? value : "");
}

trop_status trop_options_set_count(trop_options *options, const char *name, int64_t count)
{
    char text[32];
    snprintf(text, sizeof text, "%lld", (long long)count);
    return trop_options_set(options, name, text);
}

const char *trop_options_get(const trop_options *options, const char *name)
{
    const trop_setting *setting = trop_settings_find(&options->settings, name ? name : "");
    return setting ? setting->text : NULL;
}

const trop_option_info *trop_options_describe(const trop_options *options, size_t i)
{
    return i < (size_t)options->settings.count ? &options->infos[i] : NULL;
}
