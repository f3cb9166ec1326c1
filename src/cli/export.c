#include <string.h>

#include "cli/host.h"

enum { AS_C, AS_ONNX };

static trop_status export_c(trop_command *command, trop_policy **policy, const char *path,
                            const char *name)
{
    TROP_TRY(trop_policy_load(command->words[0], policy));
    TROP_TRY(trop_policy_export_c(*policy, path, name));
    const char *header = trop_arena_print(&command->arena, "%.*sh", (int)strlen(path) - 1, path);
    TROP_TRY(command->arena.status);
    trop_put_text(command, "source", path);
    trop_put_text(command, "header", header);
    if (!command->json)
        fprintf(command->out, "wrote %s and %s\n", path, header);
    return TROP_OK;
}

static trop_status export_onnx(trop_command *command, const char *path)
{
    static const trop_job job = {"export_onnx", "export --format onnx", "onnx"};
    return trop_ask_host(command, &job,
                         json_pack("{s:s, s:s}", "run", command->words[0], "out", path));
}

static trop_status run_command(trop_command *command)
{
    static const trop_option format_option = {TROP_OPTION_CHOICE, "format", .choices = "c|onnx"};
    const char *path, *name;
    int format = -1;
    TROP_TRY(trop_take_option(command, &format_option, &format));
    TROP_TRY(trop_take_text(command, "out", &path));
    TROP_TRY(trop_take_text(command, "name", &name));
    TROP_TRY(trop_refuse_other_flags(command));
    if (format < 0 || !path)
        return trop_fail(TROP_BAD_INPUT,
                         "export needs --format and --out, as in: --format c --out policy.c");
    if (format == AS_ONNX && name)
        return trop_fail(TROP_BAD_INPUT, "--name is for --format c; leave it out");
    if (format == AS_ONNX)
        return export_onnx(command, path);

    trop_policy *policy = NULL;
    trop_status status = export_c(command, &policy, path, name);
    trop_policy_free(policy);
    return status;
}

const trop_subcommand trop_export_command = {
    "export",
    "RUN --format c|onnx --out FILE",
    "Write a policy as plain C, or as an ONNX model",
    "  --format c           One C99 file, and its header beside it: no heap, and only libm\n"
    "  --format onnx        Needs the Python package\n"
    "  --out FILE           Such as policy.c or policy.onnx\n"
    "  --name PREFIX        Starts each name in the C code; policy by default",
    1,
    1,
    run_command};
