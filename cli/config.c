/* tkgcn config: the reference of the settings, or the values that some options give them. */
#include "session.h"

#include <stdio.h>
#include <string.h>

static outcome describe(session *work, const arguments *given)
{
    if (strcmp(given->operand, "model") == 0)
        CHECK(tkgcn_model_config_create(&work->config));
    else if (strcmp(given->operand, "simulator") == 0)
        CHECK(tkgcn_simulator_config_create(&work->config));
    else
        return FAIL(MISUSE, "config needs 'model' or 'simulator', but got '%s'", given->operand);
    if (given->text[OPTION_PROTOCOL] || given->text[OPTION_PRESET] || given->text[OPTION_CONFIG] ||
        given->text[OPTION_SET]) {
        TRY(apply_settings(work, given));
        TRY(load_config_text(work, work->config, NULL));
    } else {
        size_t length = 0;
        CHECK(tkgcn_config_describe(work->config, NULL, 0, &length));
        TRY(reserve_text(work, length));
        CHECK(tkgcn_config_describe(work->config, work->text, length + 1, NULL));
    }
    fputs(work->text, stdout);
    return SUCCESS;
}

const command config_command = {
    .name = "config",
    .summary = "list the keys of a model's or a simulator's settings",
    .usage = "config model|simulator [OPTION]...",
    .details = "Prints every key that --config and --set take, with its default, its range\n"
               "and its meaning, and every preset, as Markdown. With an option, prints instead\n"
               "the value that every key then has, as YAML.",
    .operand = "'model' or 'simulator'",
    .options =
        {
            [OPTION_PROTOCOL] = {.help = "a simulator's pacing protocol"},
            [OPTION_PRESET] = {.help = preset_help},
            [OPTION_CONFIG] = {.help = "settings, in YAML"},
            [OPTION_SET] = {.help = set_help},
        },
    .run = describe,
};
