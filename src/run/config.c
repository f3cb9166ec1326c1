#include "run/config.h"

#include "format/yaml.h"

static trop_status save(const trop_options *options, const char *env_id, const char *origin,
                        const char *const *env_args, const char *path)
{
    trop_arena arena = {0};
    trop_yaml *root = trop_yaml_add_mapping(&arena, NULL, NULL);
    trop_yaml_add_text(&arena, root, "config_version", TROP_CONFIG_VERSION);
    trop_yaml_add_text(&arena, root, "algorithm", options->algorithm->name);
    if (env_id)
        trop_yaml_add_text(&arena, root, "env", env_id);
    if (origin)
        trop_yaml_add_text(&arena, root, "env_provider", origin);
    trop_yaml *args = trop_yaml_add_mapping(&arena, root, "env_args");
    for (; env_args && *env_args; env_args++) {
        int key = (int)strcspn(*env_args, "=");
        trop_yaml_add_text(&arena, args, trop_arena_print(&arena, "%.*s", key, *env_args),
                           *env_args + key + ((*env_args)[key] == '='));
    }
    for (int i = 0; i < options->settings.count; i++) {
        const trop_setting *setting = &options->settings.list[i];
        trop_yaml_add_text(&arena, root, setting->option->name, setting->text);
    }
    trop_status status = arena.status == TROP_OK ? trop_yaml_save(path, root) : arena.status;
    trop_arena_free(&arena);
    return status;
}

trop_status trop_config_save(const trop_options *options, const trop_env *env,
                             const char *const *env_args, const char *path)
{
    return save(options, env->address, env->origin, env_args, path);
}

trop_status trop_options_save(const trop_options *options, const char *env_id,
                              const char *const *env_args, const char *path)
{
    return save(options, env_id, NULL, env_args, path);
}
