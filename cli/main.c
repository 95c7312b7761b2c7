/* The tkgcn program: finds a command in the table and runs it. */
#include "session.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

static const command *const commands[] = {
    &simulate_command,
    &train_command,
    &forecast_command,
    &evaluate_command,
    &compare_command,
    &calibrate_command,
    &novelty_command,
    &spectrum_command,
    &render_command,
    &convert_command,
    &info_command,
    &config_command,
    NULL,
};

static void print_overview(FILE *stream)
{
    fputs("Usage: tkgcn COMMAND [OPTION]...\n\nLearns to forecast fields on meshes.\n\nCommands:\n", stream);
    for (const command *const *each = commands; *each; each++)
        fprintf(stream, "  %-10s%s\n", (*each)->name, (*each)->summary);
    fputs("\n'tkgcn COMMAND --help' explains one; 'tkgcn --version' prints the version.\n", stream);
}

static outcome run(const command *chosen, int count, char **words)
{
    arguments given;
    session work = {0};
    outcome result = parse_arguments(chosen, count, words, &given);
    if (result == SUCCESS && given.text[OPTION_HELP])
        print_command_help(chosen);
    else if (result == SUCCESS && (result = session_start(&work, &given)) == SUCCESS)
        result = chosen->run(&work, &given);
    if (result == MISUSE)
        fprintf(stderr, "Try 'tkgcn %s --help'.\n", chosen->name);
    session_end(&work);
    arguments_free(&given);
    return result;
}

static outcome dispatch(int count, char **words)
{
    const char *name = count > 1 ? words[1] : NULL;
    if (!name) {
        print_overview(stderr);
        return MISUSE;
    }
    for (const command *const *each = commands; *each; each++)
        if (strcmp(name, (*each)->name) == 0)
            return run(*each, count - 1, words + 1);
    if (strcmp(name, "--version") == 0)
        printf("tkgcn %s\nkernels: %s\n", tkgcn_version_string(), tkgcn_context_kernels(NULL));
    else if (strcmp(name, "--help") == 0 || strcmp(name, "-h") == 0 || strcmp(name, "help") == 0)
        print_overview(stdout);
    else
        return FAIL(MISUSE, "there is no command '%s'; 'tkgcn --help' lists them", name);
    return SUCCESS;
}

int main(int count, char **words)
{
    outcome result = dispatch(count, words);
    if (fflush(stdout) != 0 || ferror(stdout))
        return FAIL(FAILURE, "cannot write the result: %s", strerror(errno));
    return (int)result;
}
