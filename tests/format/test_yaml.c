#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "format/helpers.h"
#include "format/yaml.h"

static trop_arena arena;

static const trop_yaml *parsed(const char *text)
{
    const trop_yaml *root = NULL;
    assert_ok(trop_yaml_parse(&arena, "text", text, &root));
    return root;
}

static void expect_refusal(const char *text, const char *words)
{
    const trop_yaml *root;
    assert_fails(trop_yaml_parse(&arena, "text", text, &root), TROP_BAD_INPUT, words);
}

TEST(nodes_keep_their_order_and_lines)
{
    const trop_yaml *root = parsed("\uFEFF# note\r\nz: !!float 1e6\r\na:\r\n  - '1'\r\n  - x\r\n");
    assert_string_equal(root->first->key, "z");
    assert_string_equal(root->first->text, "1e6");
    const trop_yaml *list = trop_yaml_get(root, "a");
    assert_true(list->kind == TROP_YAML_SEQUENCE && list->count == 2 && list->line == 3);
    assert_true(list->first->is_quoted && !list->last->is_quoted && list->last->line == 5);
    assert_null(trop_yaml_get(list, "x"));
    assert_int_equal(parsed("# nothing\n")->kind, TROP_YAML_MAPPING);
    assert_int_equal(parsed("---\n")->kind, TROP_YAML_MAPPING);
}

TEST(merges_are_shallow_and_own_keys_win)
{
    const trop_yaml *root = parsed("p: &p {a: 1, b: 1, deep: {x: 1}}\nq: &q {b: 2, c: 2}\n"
                                   "r:\n  a: 3\n  <<: [*p, *q]\n  deep: {y: 3}\ns: *p\n");
    const trop_yaml *r = trop_yaml_get(root, "r");
    assert_int_equal(r->count, 4);
    assert_string_equal(trop_yaml_get(r, "a")->text, "3");
    assert_string_equal(trop_yaml_get(r, "b")->text, "1");
    assert_int_equal(trop_yaml_get(r, "c")->line, 2);
    assert_null(trop_yaml_get(trop_yaml_get(r, "deep"), "x"));
    assert_int_equal(trop_yaml_get(root, "s")->count, 3);
    assert_null(trop_yaml_get(trop_yaml_get(root, "p"), "c"));
}

TEST(faults_get_line_and_cause)
{
    expect_refusal("a: 1\nb: 2\na: 3", "text: line 3: \"a\" was already given on line 1");
    expect_refusal("a: [1, 2\nb: 3", "flow sequence that starts on line 1");
    expect_refusal("a:\n\tb: 1", "line 2: YAML does not allow a tab");
    expect_refusal("a: 1\nb: caf\xE9 x", "line 2: invalid trailing UTF-8");
    expect_refusal("a: 1\nb:\u00A02\nc: 3", "line 2: a no-break space");
    expect_refusal("```yaml\na: 1\n```", "line 1: ``` is Markdown's");
    expect_refusal("a: *b", "no finished anchor &b");
    expect_refusal("a: &a [*a]", "no finished anchor &a");
    expect_refusal("<<: 1", "needs a mapping");
    expect_refusal("[a]: 1", "a key must be text");
    expect_refusal("a: \"x\\0y\"", "NUL");
    expect_refusal("a: !!python/name:torch.nn.ReLU ''",
                   "python/name:torch.nn.ReLU is not supported");
    expect_refusal("a: 1\n---\nb: 2", "line 2: a second document");
}

TEST(limits_count_what_aliases_expand_to)
{
    char deep[200] = "", wide[1000] = "- &0 x\n", chain[1000] = "- &0 x\n";
    memset(deep, '[', sizeof deep - 1);
    for (int i = 0; i < 40; i++) {
        trop_append(wide, sizeof wide, "- &%d [*%d, *%d]\n", i + 1, i, i);
        trop_append(chain, sizeof chain, "- &%d [*%d]\n", i + 1, i);
    }
    expect_refusal(deep, "deeper than the limit");
    expect_refusal(chain, "deeper than the limit");
    expect_refusal(wide, "counting aliases");
}

TEST(any_text_reads_back)
{
    static const char *const texts[] = {"",
                                        " a ",
                                        "<<",
                                        "a: b",
                                        "#c",
                                        "*x",
                                        "- y",
                                        "[1]",
                                        "---",
                                        "'\"\\",
                                        "a\nb\n",
                                        "\r\t\x01",
                                        "é\u2028\xC2\x85",
                                        "\uFEFF",
                                        "\U0001F600",
                                        "3e-4"};
    trop_yaml *root = trop_yaml_add_mapping(&arena, NULL, NULL);
    for (int i = 0; i < TROP_COUNT(texts); i++)
        trop_yaml_add_text(&arena, trop_yaml_add_sequence(&arena, root, texts[i]), NULL, texts[i]);
    const char *path = scratch_path("texts.yaml");
    assert_ok(trop_yaml_save(path, root));
    trop_yaml_add_text(&arena, root, "bad", "\xFF");
    assert_fails(trop_yaml_save(path, root), TROP_BAD_INPUT, "not UTF-8");

    const trop_yaml *read;
    assert_ok(trop_yaml_load(&arena, path, &read));
    assert_int_equal(read->count, TROP_COUNT(texts));
    for (int i = 0; i < TROP_COUNT(texts); i++)
        assert_string_equal(trop_yaml_get(read, texts[i])->first->text, texts[i]);
}

TEST(a_saved_config_is_plain)
{
    const char *text = "algo: sac\nenv_args:\n  g: 9.81\nnet_arch: [64, 64]\n";
    assert_ok(trop_yaml_save(scratch_path("config.yaml"), parsed(text)));
    assert_string_equal(contents_of(scratch_path("config.yaml")).data, text);
}

TEST(the_zoo_files_load)
{
    const char *samples = getenv("TROPISM_SAMPLES");
    if (!samples) {
        print_message("TROPISM_SAMPLES is not set\n");
        skip();
    }
    static const char *const names[] = {"dqn", "ppo", "sac", "td3"};
    for (int i = 0; i < TROP_COUNT(names); i++) {
        const trop_yaml *root;
        const char *path = trop_arena_print(&arena, "%s/zoo/%s.yml", samples, names[i]);
        assert_ok(trop_yaml_load(&arena, path, &root));
        for (const trop_yaml *entry = root->first; entry; entry = entry->next)
            assert_non_null(trop_yaml_get(entry, "policy"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_keep_their_order_and_lines),
        cmocka_unit_test(merges_are_shallow_and_own_keys_win),
        cmocka_unit_test(faults_get_line_and_cause),
        cmocka_unit_test(limits_count_what_aliases_expand_to),
        cmocka_unit_test(any_text_reads_back),
        cmocka_unit_test(a_saved_config_is_plain),
        cmocka_unit_test(the_zoo_files_load),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
