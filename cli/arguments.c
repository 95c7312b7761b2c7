/* Parses a command's options, and prints their help. */
#include "arguments.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERAND_CODE = 1,        /* what getopt_long returns for a word that is no option */
    FIRST_OPTION_CODE = 256, /* past every short option */
    MOST_THREADS = 1024,
    SMALLEST_PANEL = 32,
    LARGEST_PANEL = 2048,
    USUAL_CHECKPOINT_SECONDS = 60,
    HELP_COLUMN = 24,
};

static const struct {
    const char *name, *value; /* a flag has no value */
} options[OPTION_COUNT] = {
    [OPTION_MESH] = {"mesh", "MESH"},
    [OPTION_COORDINATES] = {"coordinates", "FILE"},
    [OPTION_INIT] = {"init", "MODEL"},
    [OPTION_SERIES] = {"series", "SERIES"},
    [OPTION_KIND] = {"kind", "mesh|series"},
    [OPTION_FIELD] = {"field", "NAME"},
    [OPTION_HEADER] = {"header", "yes|no"},
    [OPTION_INPUTS] = {"inputs", "INPUTS"},
    [OPTION_PARAMETERS] = {"parameters", "A,B,..."},
    [OPTION_MASK] = {"mask", "MASK"},
    [OPTION_OBSERVATIONS] = {"observations", "FILE"},
    [OPTION_FORECAST] = {"forecast", "FILE"},
    [OPTION_FRAMES] = {"frames", "A:B"},
    [OPTION_HORIZON] = {"horizon", "H"},
    [OPTION_LEVEL] = {"level", "P"},
    [OPTION_ORIGINS] = {"origins", "N|all"},
    [OPTION_CHANNEL] = {"channel", "C"},
    [OPTION_CARDIAC] = {"cardiac", "yes|no"},
    [OPTION_MODES] = {"modes", "N|all"},
    [OPTION_DT] = {"dt", "STEP"},
    [OPTION_PROTOCOL] = {"protocol", "1|2|3"},
    [OPTION_PRESET] = {"preset", "NAME"},
    [OPTION_PRESETS] = {"presets", "A,B,..."},
    [OPTION_CONFIG] = {"config", "FILE"},
    [OPTION_SET] = {"set", "KEY=VALUE"},
    [OPTION_SEED] = {"seed", "N"},
    [OPTION_SHOW] = {"show", "WHAT"},
    [OPTION_AT] = {"at", "A,B,..."},
    [OPTION_VIEW] = {"view", "AZ,EL[,ROLL]"},
    [OPTION_TURN] = {"turn", "DEGREES"},
    [OPTION_RANGE] = {"range", "LOW,HIGH"},
    [OPTION_SIZE] = {"size", "PIXELS"},
    [OPTION_NAMES] = {"names", "A,B,..."},
    [OPTION_TITLE] = {"title", "TEXT"},
    [OPTION_CHECKPOINT] = {"checkpoint", "SECONDS"},
    [OPTION_RESUME] = {"resume", NULL},
    [OPTION_THREADS] = {"threads", "N"},
    [OPTION_BY_STEP] = {"by-step", NULL},
    [OPTION_JSON] = {"json", NULL},
    [OPTION_OUT] = {"out", "FILE"},
    [OPTION_OUT_STATE] = {"out-state", "FILE"},
    [OPTION_OUT_STIMULUS] = {"out-stimulus", "FILE"},
    [OPTION_OUT_LOWER] = {"out-lower", "FILE"},
    [OPTION_OUT_UPPER] = {"out-upper", "FILE"},
    [OPTION_REPORT] = {"report", "PAGE"},
    [OPTION_HELP] = {"help", NULL},
};

const char mesh_help[] = "a mesh file, or 'builtin' for the generated ventricles",
           checked_dt_help[] = "the time between frames; refused unless it is the model's",
           preset_help[] = "a named recipe; the same as --set preset=NAME",
           seed_help[] = "the random seed; the same as --set seed=N",
           set_help[] = "set one key, over all other settings; may be repeated",
           threads_help[] = "how many threads to use (default: OMP_NUM_THREADS, or every core)",
           observations_help[] = "a series that corrects the forecast in mid-run; NaN is unobserved",
           level_help[] = "what prediction intervals should hold, 0.5 to 0.99 (default: 0.9)",
           kind_help[] = "what a CSV or VTK file holds (default: what it looks like)",
           view_help[] = "the azimuth, elevation and roll of pictures, in degrees",
           json_help[] = "print the result as JSON";

const char *option_name(option_id id)
{
    return options[id].name;
}

/* The options that some formats need come with --mesh, --series and --kind. */
static const char *help_of(const command *chosen, int id)
{
    const bool any = chosen->options[OPTION_KIND].help;
    if (id == OPTION_COORDINATES && (any || chosen->options[OPTION_MESH].help))
        return "the places of a CSV network's nodes, as CSV";
    if (id == OPTION_FIELD && (any || chosen->options[OPTION_SERIES].help))
        return "the point field to read from VTK files";
    if (id == OPTION_HEADER && (any || chosen->options[OPTION_SERIES].help))
        return "whether a CSV series' first row of numbers is a header";
    return id == OPTION_HELP ? "print this help" : chosen->options[id].help;
}

void print_command_help(const command *chosen)
{
    printf("Usage: tkgcn %s\n\n%s\n\nOptions:\n", chosen->usage, chosen->details);
    for (int id = 0; id < OPTION_COUNT; id++)
        if (help_of(chosen, id)) {
            int width = printf("  --%s %s", options[id].name, options[id].value ? options[id].value : "");
            printf("%*s%s\n", HELP_COLUMN - width, "", help_of(chosen, id));
        }
}

/* Reads the digits at `text`, if any. Returns what follows them, or `text` if the number is too large. */
static const char *read_count(const char *text, size_t *count)
{
    if (*text < '0' || *text > '9')
        return text;
    char *end = NULL;
    errno = 0;
    *count = strtoul(text, &end, 10);
    return errno ? text : end;
}

static outcome parse_count(const arguments *given, option_id id, size_t low, size_t high, size_t *count)
{
    const char *text = given->text[id];
    if (text && (*read_count(text, count) || *count < low || *count > high))
        return FAIL(MISUSE, "--%s must be an integer from %zu to %zu, but is '%s'", options[id].name, low,
                    high, text);
    return SUCCESS;
}

static outcome parse_count_or_all(const arguments *given, option_id id, size_t *count)
{
    if (!given->text[id] || strcmp(given->text[id], "all") != 0)
        return parse_count(given, id, 1, INT32_MAX, count);
    *count = ALL;
    return SUCCESS;
}

static outcome parse_frames(const char *text, frame_range *frames)
{
    const char *colon = read_count(text, &frames->first);
    if (*colon != ':' || *read_count(colon + 1, &frames->end))
        return FAIL(MISUSE, "--frames must be A:B, as in 0:1200 for frames 0 to 1199, but is '%s'", text);
    if (colon[1] && frames->end <= frames->first)
        return FAIL(MISUSE, "--frames %s holds no frame: A:B stands for frames A to B-1", text);
    return SUCCESS;
}

size_t parse_numbers(const char *text, float *values)
{
    for (size_t count = 0;; text++) {
        char *end = NULL;
        const float value = strtof(text, &end);
        if (end == text || !isfinite(value))
            return 0;
        if (values)
            values[count] = value;
        count++;
        text = end + strspn(end, " ");
        if (*text != ',')
            return *text ? 0 : count;
    }
}

static outcome parse_level(const char *text, double *level)
{
    char *end = NULL;
    if (text && ((*level = strtod(text, &end)) < 0.5 || !(*level <= 0.99) || *end))
        return FAIL(MISUSE, "--level must be a number from 0.5 to 0.99, but is '%s'", text);
    return SUCCESS;
}

static outcome check_choice(const arguments *given, option_id id, const char *one, const char *other)
{
    const char *text = given->text[id];
    if (text && strcmp(text, one) != 0 && strcmp(text, other) != 0)
        return FAIL(MISUSE, "--%s must be %s or %s, but is '%s'", options[id].name, one, other, text);
    return SUCCESS;
}

static outcome parse_values(arguments *given)
{
    TRY(parse_level(given->text[OPTION_LEVEL], &given->level));
    TRY(parse_count(given, OPTION_HORIZON, 1, INT32_MAX, &given->horizon));
    TRY(parse_count(given, OPTION_THREADS, 0, MOST_THREADS, &given->threads));
    TRY(parse_count(given, OPTION_CHANNEL, 0, INT32_MAX, &given->channel));
    TRY(parse_count_or_all(given, OPTION_MODES, &given->modes));
    TRY(parse_count(given, OPTION_CHECKPOINT, 0, INT32_MAX, &given->checkpoint_seconds));
    TRY(parse_count_or_all(given, OPTION_ORIGINS, &given->origins));
    TRY(check_choice(given, OPTION_CARDIAC, "yes", "no"));
    TRY(check_choice(given, OPTION_HEADER, "yes", "no"));
    TRY(check_choice(given, OPTION_KIND, "mesh", "series"));
    TRY(parse_count(given, OPTION_SIZE, SMALLEST_PANEL, LARGEST_PANEL, &given->size));
    const char *view = given->text[OPTION_VIEW];
    if (view && parse_numbers(view, NULL) != 2 && parse_numbers(view, NULL) != 3)
        return FAIL(MISUSE, "--view must be two or three angles in degrees, as in 30,20, but is '%s'", view);
    const char *step = given->text[OPTION_DT];
    if (step) {
        char *end = NULL;
        given->time_step = strtod(step, &end);
        if (*end || !isnormal(given->time_step) || given->time_step < 0)
            return FAIL(MISUSE, "--dt must be a positive number, but is '%s'", step);
    }
    return given->text[OPTION_FRAMES] ? parse_frames(given->text[OPTION_FRAMES], &given->frames) : SUCCESS;
}

static outcome take_operand(const command *chosen, const char *word, arguments *given)
{
    if (!chosen->operand || given->operand)
        return FAIL(MISUSE, "%s does not expect the argument '%s'", chosen->name, word);
    given->operand = word;
    return SUCCESS;
}

/* Where an option that belongs to one series goes, or NULL for any other option. */
static const char **place_in_run(const command *chosen, int id, arguments *given)
{
    if (id == OPTION_SERIES && (given->run_count == 0 || chosen->takes_several_series))
        given->run_count++;
    run_options *run = given->runs + (given->run_count ? given->run_count - 1 : 0);
    const char **places[OPTION_COUNT] = {[OPTION_SERIES] = &run->series,
                                         [OPTION_INPUTS] = &run->inputs,
                                         [OPTION_PARAMETERS] = &run->parameters,
                                         [OPTION_MASK] = &run->mask};
    return places[id];
}

static outcome take_option(const command *chosen, int id, const char *value, arguments *given)
{
    if (options[id].value && (!value || !*value || strncmp(value, "--", 2) == 0))
        return FAIL(MISUSE, "--%s needs a value: --%s %s", options[id].name, options[id].name,
                    options[id].value);
    if (id == OPTION_PARAMETERS && parse_numbers(value, NULL) == 0)
        return FAIL(MISUSE, "--parameters must be numbers between commas, as in 1.5,2, but is '%s'", value);
    const char **place = place_in_run(chosen, id, given), *before = place ? *place : given->text[id];
    if (id == OPTION_FORECAST)
        given->forecasts[given->forecast_count++] = value;
    if (id == OPTION_SET)
        given->assignments[given->assignment_count++] = value;
    else if (options[id].value && before && !(id == OPTION_FORECAST && chosen->takes_several_forecasts))
        return FAIL(MISUSE, "--%s is given twice: '%s' and '%s'%s", options[id].name, before, value,
                    place && chosen->takes_several_series ? "; put each after its own --series" : "");
    if (place)
        *place = value;
    given->text[id] = value ? value : "";
    return SUCCESS;
}

static outcome take_words(const command *chosen, int count, char **words, arguments *given)
{
    struct option known[OPTION_COUNT + 1] = {0}, *next = known;
    for (int id = 0; id < OPTION_COUNT; id++)
        if (help_of(chosen, id))
            *next++ = (struct option){options[id].name, options[id].value ? required_argument : no_argument,
                                      NULL, FIRST_OPTION_CODE + id};
    for (int code = 0, at = optind; (code = getopt_long(count, words, "-:h", known, NULL)) != -1; at = optind)
        if (code == OPERAND_CODE)
            TRY(take_operand(chosen, optarg, given));
        else if (code == 'h')
            TRY(take_option(chosen, OPTION_HELP, NULL, given));
        else if (code == ':')
            TRY(take_option(chosen, optopt - FIRST_OPTION_CODE, NULL, given));
        else if (code == '?')
            return FAIL(MISUSE, "%s has no option '%s'", chosen->name, words[at]);
        else
            TRY(take_option(chosen, code - FIRST_OPTION_CODE, optarg, given));
    for (int at = optind; at < count; at++)
        TRY(take_operand(chosen, words[at], given));
    return SUCCESS;
}

outcome parse_arguments(const command *chosen, int count, char **words, arguments *given)
{
    *given = (arguments){.assignments = calloc((size_t)count, sizeof *given->assignments),
                         .forecasts = calloc((size_t)count, sizeof *given->forecasts),
                         .runs = calloc((size_t)count, sizeof *given->runs),
                         .checkpoint_seconds = USUAL_CHECKPOINT_SECONDS,
                         .time_step = 1,
                         .level = 0.9};
    if (!given->assignments || !given->forecasts || !given->runs)
        return FAIL(FAILURE, "out of memory");
    TRY(take_words(chosen, count, words, given));
    if (given->text[OPTION_HELP])
        return SUCCESS;
    if (chosen->operand && !chosen->operand_is_optional && !given->operand)
        return FAIL(MISUSE, "%s needs %s", chosen->name, chosen->operand);
    for (int id = 0; id < OPTION_COUNT; id++)
        if (chosen->options[id].required && !given->text[id])
            return FAIL(MISUSE, "%s needs --%s %s", chosen->name, options[id].name, options[id].value);
    return parse_values(given);
}

void arguments_free(arguments *given)
{
    free(given->assignments);
    free(given->forecasts);
    free(given->runs);
}
