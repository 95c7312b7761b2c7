/* tkgcn spectrum: the eigenvalues and modes of a model's Koopman operator. */
#include "frames.h"
#include "output.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    USUAL_MODES = 10,
    PROPERTY_COUNT = TKGCN_MODE_WEIGHT + 1,
};

static const struct {
    const char *key, *meaning;
} kinds[] = {
    [TKGCN_OPERATOR_LEARNED] = {"learned", "learned on the latent vector"},
    [TKGCN_OPERATOR_COMPANION] = {"companion", "the model's linear step"},
    [TKGCN_OPERATOR_PROJECTED] = {"projected", "a linear step, on the leading components of the series"},
    [TKGCN_OPERATOR_KERNEL] = {"kernel", "on the leading components of the kernel observables"},
};

static const char *const property_keys[PROPERTY_COUNT] = {"real",   "imaginary", "frequency",
                                                          "growth", "amplitude", "weight"};

static outcome analyse(session *work, const arguments *given)
{
    const char *path = given->text[OPTION_SERIES];
    frame_range range = given->frames;
    if (path) {
        TRY(resolve_range(work->series, path, &range));
        TRY(recording_load(&work->record, work->series, given->runs, range, range.end));
    }
    CHECK(tkgcn_spectrum_create(work->context, work->model, work->record.frames,
                                (range.end - range.first) * frame_length(work->series), &work->spectrum));
    if (path && tkgcn_spectrum_kind(work->spectrum) == TKGCN_OPERATOR_KERNEL)
        complain("note: this model keeps its training frames, which are used in place of --series");
    return SUCCESS;
}

/* Fills `numbers` with [property][mode], and then K. */
static outcome collect(session *work, size_t count)
{
    const size_t size = tkgcn_spectrum_size(work->spectrum);
    work->numbers = calloc(PROPERTY_COUNT * count + size * size, sizeof *work->numbers);
    if (!work->numbers)
        return FAIL(FAILURE, "out of memory");
    for (tkgcn_mode_property property = 0; property <= TKGCN_MODE_WEIGHT; property++)
        CHECK(tkgcn_spectrum_get(work->spectrum, property, work->numbers + property * count, count));
    CHECK(tkgcn_spectrum_get_matrix(work->spectrum, work->numbers + PROPERTY_COUNT * count, size * size));
    return SUCCESS;
}

static outcome write_modes(session *work, const arguments *given, size_t count)
{
    const size_t shape[] = {2 * count, tkgcn_model_node_count(work->model),
                            tkgcn_model_channel_count(work->model)};
    TRY(allocate_frames(shape[0], shape[1] * shape[2], &work->frames));
    CHECK(tkgcn_spectrum_decode(work->spectrum, work->frames, shape[0] * shape[1] * shape[2]));
    return write_series(work, given, OPTION_OUT, "mode", work->frames, shape, shape[2] > 1 ? 3 : 2);
}

static void print_table(const session *work, size_t count)
{
    const size_t size = tkgcn_spectrum_size(work->spectrum);
    printf("%4s %12s %12s %10s %10s %10s %10s\n", "mode", "frequency", "period", "modulus", "growth",
           "amplitude", "weight");
    for (size_t i = 0; i < count; i++) {
        const double *mode = work->numbers + i, frequency = mode[TKGCN_MODE_FREQUENCY * count];
        printf("%4zu %12.6g %12.6g %10.6f", i, frequency, 1 / frequency,
               hypot(mode[TKGCN_MODE_REAL * count], mode[TKGCN_MODE_IMAGINARY * count]));
        for (size_t property = TKGCN_MODE_GROWTH; property < PROPERTY_COUNT; property++)
            print_cell(mode[property * count]);
        putchar('\n');
    }
    printf("K is %zu x %zu, %s.\nThese are %zu of its %zu modes, for a time of %g between frames.\n", size,
           size, kinds[tkgcn_spectrum_kind(work->spectrum)].meaning, count,
           tkgcn_spectrum_mode_count(work->spectrum), tkgcn_model_time_step(work->model));
    if (isnan(work->numbers[TKGCN_MODE_WEIGHT * count]))
        puts("They are ranked by growth alone; with --series, by how much of the field they carry.");
}

static void print_json(const session *work, size_t count)
{
    const size_t size = tkgcn_spectrum_size(work->spectrum);
    printf("{\"operator\": \"%s\", \"size\": %zu", kinds[tkgcn_spectrum_kind(work->spectrum)].key, size);
    print_json_member(", ", "time_step", tkgcn_model_time_step(work->model));
    for (size_t i = 0; i < count; i++) {
        printf("%s", i ? ", " : ", \"modes\": [");
        for (size_t property = 0; property < PROPERTY_COUNT; property++)
            print_json_member(property ? ", " : "{", property_keys[property],
                              work->numbers[property * count + i]);
        putchar('}');
    }
    for (size_t row = 0; row < size; row++) {
        printf("%s", row ? ", " : "], \"matrix\": [");
        print_json_numbers(work->numbers + PROPERTY_COUNT * count + row * size, size);
    }
    puts("]}");
}

static outcome spectrum(session *work, const arguments *given)
{
    if (given->text[OPTION_FRAMES] && !given->text[OPTION_SERIES])
        return FAIL(MISUSE, "--frames needs --series");
    TRY(check_series_outputs(work, given));
    TRY(load_model_and_series(work, given));
    TRY(analyse(work, given));
    const size_t all = tkgcn_spectrum_mode_count(work->spectrum),
                 wanted = given->modes ? given->modes : USUAL_MODES;
    const size_t count = wanted < all ? wanted : all;
    TRY(collect(work, count));
    if (given->text[OPTION_OUT])
        TRY(write_modes(work, given, count));
    if (given->text[OPTION_JSON])
        print_json(work, count);
    else
        print_table(work, count);
    return SUCCESS;
}

const command spectrum_command = {
    .name = "spectrum",
    .summary = "list the frequencies and modes of a model's Koopman operator",
    .usage = "spectrum MODEL [--series SERIES [--frames A:B]] [--modes N|all]\n"
             "                      [--threads N] [--json] [--out MODES]",
    .details = "Prints the leading eigenvalues of K as frequencies and growth rates, in the time\n"
               "unit of the --dt that the model was trained with. JSON holds K too.",
    .operand = "MODEL",
    .options =
        {
            [OPTION_SERIES] = {.help = "frames that tell how strong each mode is; kernel models need none"},
            [OPTION_FRAMES] = {.help = "the frames of it to use (default: all)"},
            [OPTION_MODES] = {.help = "how many modes to list (default: 10)"},
            [OPTION_DT] = {.help = checked_dt_help},
            [OPTION_THREADS] = {.help = threads_help},
            [OPTION_JSON] = {.help = json_help},
            [OPTION_OUT] = {.help = "a series with the real and the imaginary part of each mode"},
        },
    .run = spectrum,
};
