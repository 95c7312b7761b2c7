/* Settings by key and from YAML, on a schema that has every type. */
#include "support/check.h"

#include "base/memory.h"
#include "format/schema.h"

#include <math.h>
#include <string.h>

typedef struct {
    int32_t node;
    double start;
    tk_reals centre;
} pulse;

typedef struct {
    int32_t preset, latent, norm, steps;
    double rate;
    bool shuffle;
    tk_integers widths;
    tk_records pulses;
} options;

static const tk_setting pulse_settings[] = {
    {"node", TK_INTEGER, offsetof(pulse, node), "0", "Where.", .low = 0, .high = INFINITY},
    {"start", TK_REAL, offsetof(pulse, start), "2.5", "When.", .low = 0, .high = INFINITY},
    {"centre", TK_REALS, offsetof(pulse, centre), "[]", "Around.", .low = -INFINITY, .high = INFINITY},
};
static const tk_schema pulse_schema = {"pulse", sizeof(pulse), pulse_settings, 3, NULL, 0};

static const char *const norms[] = {"post", "pre", NULL};
static const tk_setting settings[] = {
    {"preset", TK_PRESET, offsetof(options, preset), "usual", .help = "A recipe."},
    {"codec.latent", TK_INTEGER, offsetof(options, latent), "64", "|z|.", .low = 1, .high = 4096},
    {"codec.widths", TK_INTEGERS, offsetof(options, widths), "[8, 16]", "Widths.", .low = 1, .high = 99},
    {"stepper.norm", TK_CHOICE, offsetof(options, norm), "post", "Order.", .choices = norms},
    {"train.steps", TK_INTEGER, offsetof(options, steps), "10", "Steps.", .low = 0, .high = 1e9},
    {"train.rate", TK_REAL, offsetof(options, rate), "0.5", "Rate.", .low = 0, .high = 1},
    {"train.shuffle", TK_FLAG, offsetof(options, shuffle), "false", .help = "Order."},
    {"pulses", TK_RECORDS, offsetof(options, pulses), "[]", "Pulses.", .record = &pulse_schema},
};
static const tk_preset presets[] = {
    {"usual", "The usual.", "train.steps: 20"},
    {"large", "More.", "codec: {latent: 256, widths: [32]}\npulses: [{node: 7}]\n"},
};
static const tk_schema schema = {"toy", sizeof(options), settings, TK_COUNT(settings), presets, 2};

static tkgcn_config *config;

static int create_config(void **state)
{
    (void)state;
    return (int)tk_config_create(&schema, &config);
}

static int release_config(void **state)
{
    (void)state;
    tkgcn_config_release(config);
    return 0;
}

static const options *values(void)
{
    return tk_config_values(config);
}

static tkgcn_status read_text(const char *text)
{
    return tkgcn_config_read_yaml(config, text, strlen(text));
}

static void assert_value(const char *key, const char *expected)
{
    char text[200];
    assert_ok(tkgcn_config_get(config, key, text, sizeof text, NULL));
    assert_string_equal(text, expected);
}

static void a_set_key_beats_the_preset_and_the_preset_the_default(void **state)
{
    (void)state;
    assert_int_equal(values()->steps, 20);
    assert_ok(tkgcn_config_set(config, "codec.latent", "64"));
    assert_ok(tkgcn_config_set(config, "preset", "LARGE"));
    assert_int_equal(values()->latent, 64);
    assert_int_equal(values()->steps, 10);
    assert_value("codec.widths", "[32]");
    assert_value("pulses", "[{node: 7, start: 2.5, centre: []}]");
    assert_ok(read_text("train.rate: 0.25\npreset: usual"));
    assert_value("codec.widths", "[8, 16]");
    assert_value("pulses", "[]");
    assert_value("train.rate", "0.25");
}

static void yaml_reads_as_people_save_it(void **state)
{
    (void)state;
    assert_ok(read_text("\xEF\xBB\xBF# note\r\n---\r\ntrain:\r\n  rate: 1e-3 # small\r\n\r\n  steps: 2e3\r\n"
                        "  Shuffle: YES\r\nstepper.norm: \"Pre\"\r\ncodec:\r\ncodec.widths: 5\r\n---\r\n"));
    assert_close(values()->rate, 0.001, 0);
    assert_int_equal(values()->steps, 2000);
    assert_true(values()->shuffle);
    assert_int_equal(values()->norm, 1);
    assert_value("codec.widths", "[5]");
    assert_ok(read_text(""));
    assert_ok(read_text("codec.widths: []"));
    assert_int_equal(values()->widths.count, 0);
}

static void records_are_set_whole_from_their_own_defaults(void **state)
{
    (void)state;
    assert_ok(read_text("pulses:\n- {node: 3, start: 0}\n- centre: [1, -2.5]\n"));
    const pulse *pulses = values()->pulses.items;
    assert_int_equal(values()->pulses.count, 2);
    assert_true(pulses[0].node == 3 && pulses[0].centre.count == 0 && pulses[1].node == 0);
    assert_close(pulses[1].start, 2.5, 0);
    assert_close(pulses[1].centre.items[1], -2.5, 0);
    assert_ok(tkgcn_config_set(config, "pulses", "{node: 9}"));
    assert_value("pulses", "[{node: 9, start: 2.5, centre: []}]");
}

static void bad_yaml_names_its_line_and_changes_nothing(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"codec.latent: 0", "line 2: codec.latent must be an integer from 1 to 4096, but is '0'"},
        {"codec.latent: 1.5", "but is '1.5'"},
        {"codec.latent: [1]", "but is a list"},
        {"codec.latent:", "but is empty"},
        {"train.rate: 0,5", "a number from 0 to 1, but is '0,5'"},
        {"train.rate: nan", "but is 'nan'"},
        {"train.shuffle: maybe", "true or false"},
        {"preset: huge", "one of usual, large, but is 'huge'"},
        {"codec.widths: 8, 16", "a list [a, b, ...] of integers"},
        {"codec.widths:\n- 8\n- 100", "line 4: codec.widths"},
        {"codec.widths: [1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]", "33 items"},
        {"pulses: [3]", "pulse records"},
        {"pulses:\n- node: 1\n- node: 3e9", "line 4: node must be an integer from 0 to 2147483647"},
        {"pulses: [{nod: 1}]", "unknown pulse key 'nod'; the nearest known one is 'node'"},
        {"codec: 3", "codec must be a mapping"},
        {"train.steps: 2", "line 2: the key 'train.steps' is already on line 1"},
        {"train: {steps: 2}", "line 2: train.steps is given twice"},
        {"codec.latent: &a 3\ntrain.rate: *a", "line 3: YAML aliases"},
        {"codec:\n\tlatent: 3", "line 3: YAML is indented with spaces"},
        {"codec.widths: [1, 2\npreset: usual", "starts on line 2"},
        {"codec.widths: [1, 2", "line 2: not valid YAML: did not find expected ',' or ']'"},
        {"---\ncodec.latent: 3", "line 3: a second YAML document"},
        {"# caf\xE9 noir", "line 2: invalid"},
        {"codec.latent: \"3\\0\"", "null character"},
        {"preset:\xC2\xA0usual\ncodec: {}", "line 2: YAML needs a plain space"},
        {"```", "line 2: not valid YAML"},
        {"[a]: 1", "a key must be a word"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++) {
        char text[200] = "train.steps: 1\n";
        strncat(text, cases[i][0], 150);
        assert_fails(read_text(text), TKGCN_ERROR_CONFIG, cases[i][1]);
        assert_int_equal(values()->steps, 20);
    }
    assert_ok(tkgcn_config_set(config, "preset", "large"));
    assert_int_equal(values()->steps, 10);
}

static void an_unknown_key_names_the_nearest(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"latent", "is 'codec.latent'"},
        {"codec.latnet", "is 'codec.latent'"},
        {"stepper.latent", "is 'codec.latent'"},
        {"step", "is 'train.steps'"},
        {"present", "is 'preset'"},
    };
    for (size_t i = 0; i < TK_COUNT(cases); i++)
        assert_fails(tkgcn_config_set(config, cases[i][0], "1"), TKGCN_ERROR_CONFIG, cases[i][1]);
    assert_fails(read_text("\ncodex:\n  widths: 3"), TKGCN_ERROR_CONFIG,
                 "line 3: unknown toy key 'codex.widths'; the nearest known one is 'codec.widths'");
    assert_fails(tkgcn_config_read_file(config, scratch_file("a.yaml", "x: 1", 4)), TKGCN_ERROR_CONFIG,
                 "a.yaml: line 1: unknown");
}

static void yaml_past_a_limit_is_refused(void **state)
{
    (void)state;
    size_t size = 5 << 20;
    char *text = memset(guarded_memory(size), '[', size);
    assert_fails(tkgcn_config_read_yaml(config, text, size), TKGCN_ERROR_CONFIG, "bytes of YAML");
    assert_fails(tkgcn_config_read_yaml(config, text, 1 << 20), TKGCN_ERROR_CONFIG, "16 levels");
    for (size_t at = 1; at < size; at++)
        text[at] = at % 2 ? '1' : ',';
    assert_fails(tkgcn_config_read_yaml(config, text, 1 << 20), TKGCN_ERROR_CONFIG, "keys and values");
}

static void written_yaml_reads_back_the_same(void **state)
{
    (void)state;
    assert_ok(read_text("preset: large\npulses: [{centre: [0.1, 1e-30]}, {}]\ntrain.shuffle: on"));
    assert_ok(tkgcn_config_set_number(config, "train.rate", 1.0 / 3));
    char *first = NULL, *second = NULL;
    tkgcn_config *other = NULL;
    assert_ok(tk_config_write_yaml(config, false, &first));
    assert_ok(tk_config_adopt(&schema, NULL, &other));
    assert_ok(tkgcn_config_read_yaml(other, first, strlen(first)));
    assert_ok(tk_config_write_yaml(other, false, &second));
    assert_string_equal(first, second);
    double rate = 0;
    assert_ok(tkgcn_config_get_number(other, "train.rate", &rate));
    assert_close(rate, 1.0 / 3, 0);
    assert_fails(tkgcn_config_get_number(other, "preset", &rate), TKGCN_ERROR_CONFIG, "not a number");
    tk_free(first);
    tk_free(second);
    tkgcn_config_release(other);
}

static void a_clone_outlives_its_source_and_remembers_what_was_set(void **state)
{
    (void)state;
    assert_ok(read_text("pulses: [{node: 4}]"));
    tkgcn_config *clone = NULL;
    assert_fails(tk_config_adopt(&pulse_schema, config, &clone), TKGCN_ERROR_CONFIG, "of a toy");
    assert_ok(tk_config_adopt(&schema, config, &clone));
    tkgcn_config_release(config);
    config = clone;
    assert_ok(tkgcn_config_set(config, "preset", "large"));
    assert_value("pulses", "[{node: 4, start: 2.5, centre: []}]");
    assert_int_equal(values()->latent, 256);
}

static void a_small_buffer_is_refused_with_the_length_needed(void **state)
{
    (void)state;
    char *text = guarded_memory(7);
    size_t length = 0;
    assert_fails(tkgcn_config_get(config, "codec.widths", text, 7, &length), TKGCN_ERROR_SHAPE, "8 bytes");
    assert_int_equal(length, 7);
    assert_string_equal(text, "[8, 16");
}

static void the_reference_lists_keys_records_and_presets(void **state)
{
    (void)state;
    char text[2000];
    assert_ok(tkgcn_config_describe(config, text, sizeof text, NULL));
    assert_non_null(strstr(text, "| `codec.latent` | `64` | an integer from 1 to 4096 | \\|z\\|. |\n"));
    assert_non_null(strstr(text, "| `start` | `2.5` | a number of at least 0 | When. |\n"));
    assert_non_null(strstr(text, "### `usual`\n\nThe usual.\n\n```yaml\ntrain.steps: 20\n```\n"));
}

#define config_test(test) cmocka_unit_test_setup_teardown(test, create_config, release_config)

int main(void)
{
    const struct CMUnitTest tests[] = {
        config_test(a_set_key_beats_the_preset_and_the_preset_the_default),
        config_test(yaml_reads_as_people_save_it),
        config_test(records_are_set_whole_from_their_own_defaults),
        config_test(bad_yaml_names_its_line_and_changes_nothing),
        config_test(an_unknown_key_names_the_nearest),
        config_test(yaml_past_a_limit_is_refused),
        config_test(written_yaml_reads_back_the_same),
        config_test(a_clone_outlives_its_source_and_remembers_what_was_set),
        config_test(a_small_buffer_is_refused_with_the_length_needed),
        config_test(the_reference_lists_keys_records_and_presets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
