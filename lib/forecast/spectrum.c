/* The spectrum handle: the eigenvalues of a Koopman operator, ranked, and its modes on the mesh. */
#include "base/failure.h"
#include "base/float_state.h"
#include "forecast/frames.h"
#include "forecast/operator.h"
#include "linalg/lapack.h"
#include "linalg/large_product.h"
#include "model/runner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROPERTY_COUNT = TKGCN_MODE_WEIGHT + 1,
    WEIGHED_STEPS = 300,
    PROBES = 4, /* latent vectors for each mode: on both sides of the mean, along a and along b */
    GROUP = TK_BATCH_MULTIPLE / PROBES,
};

typedef struct {
    double properties[PROPERTY_COUNT];
    size_t row;  /* of its vectors; a pair has the next one too */
    double gain; /* from the decoded probes to the mode's field */
} mode;

struct tkgcn_spectrum {
    tkgcn_context context;
    tk_model_state state;
    tk_arena arena;
    tk_operator op;
    double *shapes; /* [row][latent]: the eigenvectors as latent vectors */
    mode *modes;
    size_t mode_count;
};

static bool is_pair(const mode *m)
{
    return m->properties[TKGCN_MODE_IMAGINARY] != 0;
}

static double dot(const double *a, const double *b, size_t length)
{
    double sum = 0;
    for (size_t i = 0; i < length; i++)
        sum += a[i] * b[i];
    return sum;
}

/* The root mean square of a mode's latent vector, or 1 if that is 0. */
static double latent_size(const tkgcn_spectrum *s, const mode *m)
{
    const size_t latent = s->state.network->latent;
    const double *shape = s->shapes + m->row * latent, energy = dot(shape, shape, (1 + is_pair(m)) * latent);
    return energy > 0 ? sqrt(energy / (double)latent) : 1;
}

/* Probes of a typical latent vector's size see the decoder as the data do, and stay clear of its rounding. */
static void place_probes(const tkgcn_spectrum *s, const mode *m, float *probes)
{
    const size_t latent = s->state.network->latent;
    const double step = 0.5 / latent_size(s, m);
    for (size_t part = 0; part < 2; part++)
        for (size_t i = 0; i < latent; i++) {
            const double offset =
                part == 0 || is_pair(m) ? step * s->shapes[(m->row + part) * latent + i] : 0;
            probes[2 * part * latent + i] = (float)(s->op.mean[i] + offset);
            probes[(2 * part + 1) * latent + i] = (float)(s->op.mean[i] - offset);
        }
}

/* Decodes the first `count` modes. Writes their fields, or their sums of squares before any gain, or both. */
static tkgcn_status decode_modes(const tkgcn_spectrum *s, size_t count, float *fields, double *energies)
{
    const size_t latent = s->state.network->latent, length = s->state.network->frame_length;
    TK_SCOPED_ARENA(arena);
    float *probes = tk_arena_allocate(&arena, GROUP * PROBES * latent, sizeof *probes);
    float *frames = tk_arena_allocate(&arena, GROUP * PROBES * length, sizeof *frames);
    if (arena.failed)
        return TKGCN_ERROR_MEMORY;
    tk_runner decoder;
    tkgcn_status status = tk_decoder_start(&decoder, &s->context, s->state.network, s->state.weights->values);
    for (size_t first = 0; status == TKGCN_OK && first < count; first += GROUP) {
        const size_t some = tk_min(GROUP, count - first);
        for (size_t i = 0; i < some; i++)
            place_probes(s, s->modes + first + i, probes + i * PROBES * latent);
        tk_decode(&decoder, frames, probes, some * PROBES);
        if (!decoder.tape.array->all_finite(frames, some * PROBES * length))
            status = TK_FAIL(TKGCN_ERROR_DIVERGED, "a decoded mode is not finite");
        for (size_t part = 0; part < 2 * some; part++)
            for (size_t i = 0; i < length; i++) {
                const double change =
                    (double)frames[2 * part * length + i] - frames[(2 * part + 1) * length + i];
                if (energies)
                    energies[first + part / 2] += change * change;
                if (fields)
                    fields[(2 * first + part) * length + i] =
                        (float)(s->modes[first + part / 2].gain * change);
            }
    }
    tk_tape_free(&decoder.tape);
    return status;
}

/* The root mean square of a mode's coefficient, u* x / u* v, over the samples x. `tracks` has each row of
 * `left` times each sample. */
static double coefficient_size(const tk_operator *op, const mode *m, const double *left, const double *right,
                               const double *tracks)
{
    const size_t size = op->size, count = op->sample_count, rows = 1 + is_pair(m);
    const double *u = left + m->row * size, *v = right + m->row * size, *track = tracks + m->row * count;
    const double overlap =
        hypot(dot(u, v, rows * size), is_pair(m) ? dot(u, v + size, size) - dot(u + size, v, size) : 0);
    const double result = sqrt(dot(track, track, rows * count) / (double)count) / overlap;
    return overlap > 1e-14 ? result : 0; /* a defective eigenvalue has no coefficient of its own */
}

/* `size` is the root mean square of the decoded probes. A pair adds 2 Re(c m), of mean square 2 |c m|^2. */
static void describe_mode(const tkgcn_spectrum *s, mode *m, double coefficient, double size)
{
    double *p = m->properties;
    const double modulus = hypot(p[TKGCN_MODE_REAL], p[TKGCN_MODE_IMAGINARY]),
                 swing = is_pair(m) ? M_SQRT2 : 1;
    p[TKGCN_MODE_FREQUENCY] =
        fabs(atan2(p[TKGCN_MODE_IMAGINARY], p[TKGCN_MODE_REAL])) / (2 * M_PI * s->state.time_step);
    p[TKGCN_MODE_GROWTH] = log(modulus) / s->state.time_step;
    p[TKGCN_MODE_AMPLITUDE] = swing * coefficient * size * latent_size(s, m);
    double left = 0;
    for (int step = 0; step < WEIGHED_STEPS; step++)
        left = 1 + fmin(modulus, 1) * left;
    p[TKGCN_MODE_WEIGHT] = p[TKGCN_MODE_AMPLITUDE] * left / WEIGHED_STEPS;
    m->gain = size > 0 ? swing * (isnan(coefficient) ? 1 : p[TKGCN_MODE_AMPLITUDE]) / size : 0;
}

static int compare_modes(const void *first, const void *second)
{
    const mode *a = first, *b = second;
    const int key = isnan(a->properties[TKGCN_MODE_WEIGHT]) ? TKGCN_MODE_GROWTH : TKGCN_MODE_WEIGHT;
    if (a->properties[key] != b->properties[key])
        return a->properties[key] > b->properties[key] ? -1 : 1;
    return (a->row > b->row) - (a->row < b->row);
}

static tkgcn_status find_modes(tkgcn_spectrum *s)
{
    const tk_operator *op = &s->op;
    const size_t size = op->size, latent = s->state.network->latent, count = op->sample_count;
    TK_SCOPED_ARENA(arena);
    double *real = tk_arena_allocate(&arena, size, sizeof *real),
           *imaginary = tk_arena_allocate(&arena, size, sizeof *imaginary);
    double *left = tk_arena_allocate(&arena, size * size, sizeof *left),
           *right = tk_arena_allocate(&arena, size * size, sizeof *right);
    double *tracks = tk_arena_allocate(&arena, size * count, sizeof *tracks);
    double *energies = tk_arena_allocate(&arena, size, sizeof *energies);
    s->shapes = tk_arena_allocate(&s->arena, size * latent, sizeof *s->shapes);
    s->modes = tk_arena_allocate(&s->arena, size, sizeof *s->modes);
    if (arena.failed || s->arena.failed)
        return TKGCN_ERROR_MEMORY;
    TK_TRY(tk_general_eigenvectors(op->matrix, size, real, imaginary, count ? left : NULL, right));
    tk_multiply_doubles(
        &s->context, &(tk_large_product){
                         size, latent, size, {right, size, 1}, {op->readout, 1, size}, s->shapes, latent, 1});
    if (count)
        tk_multiply_doubles(
            &s->context, &(tk_large_product){
                             size, count, size, {left, size, 1}, {op->samples, 1, size}, tracks, count, 1});
    for (size_t row = 0; row < size; row += 1 + (imaginary[row] != 0))
        s->modes[s->mode_count++] = (mode){{real[row], imaginary[row]}, .row = row};
    TK_TRY(decode_modes(s, s->mode_count, NULL, energies));
    for (size_t i = 0; i < s->mode_count; i++)
        describe_mode(s, s->modes + i, count ? coefficient_size(op, s->modes + i, left, right, tracks) : NAN,
                      sqrt(energies[i] / (double)s->state.network->frame_length));
    qsort(s->modes, s->mode_count, sizeof *s->modes, compare_modes);
    return TKGCN_OK;
}

tkgcn_status tkgcn_spectrum_create(const tkgcn_context *context, const tkgcn_model *model,
                                   const float *frames, size_t length, tkgcn_spectrum **spectrum)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(spectrum);
    *spectrum = NULL;
    TK_REQUIRE(model);
    const tk_network *network = model->state.network;
    if (!model->state.trained)
        return TK_FAIL(TKGCN_ERROR_STATE, "the model is not trained yet, so it has no spectrum");
    if (length > 0) {
        TK_REQUIRE(frames);
        TK_TRY(tk_check_frames(frames, NULL, length, network->node_count, network->channel_count));
    }
    tkgcn_spectrum *made = tk_allocate(1, sizeof *made);
    if (!made)
        return TKGCN_ERROR_MEMORY;
    made->context = context ? *context : model->context;
    made->state = tk_model_state_copy(&model->state);
    tkgcn_status status = tk_operator_build(&made->context, &made->state, frames,
                                            length / network->frame_length, &made->arena, &made->op);
    if (status == TKGCN_OK)
        status = find_modes(made);
    if (status == TKGCN_OK)
        *spectrum = made;
    else
        tkgcn_spectrum_release(made);
    return status;
}

void tkgcn_spectrum_release(tkgcn_spectrum *spectrum)
{
    if (!spectrum)
        return;
    tk_arena_free(&spectrum->arena);
    tk_model_state_free(&spectrum->state);
    tk_free(spectrum);
}

tkgcn_operator_kind tkgcn_spectrum_kind(const tkgcn_spectrum *spectrum)
{
    return spectrum ? spectrum->op.kind : TKGCN_OPERATOR_LEARNED;
}

size_t tkgcn_spectrum_size(const tkgcn_spectrum *spectrum)
{
    return spectrum ? spectrum->op.size : 0;
}

size_t tkgcn_spectrum_mode_count(const tkgcn_spectrum *spectrum)
{
    return spectrum ? spectrum->mode_count : 0;
}

tkgcn_status tkgcn_spectrum_get_matrix(const tkgcn_spectrum *spectrum, double *matrix, size_t length)
{
    TK_REQUIRE(spectrum);
    TK_TRY(tk_check_array("matrix", matrix, length, spectrum->op.size, spectrum->op.size));
    memcpy(matrix, spectrum->op.matrix, length * sizeof *matrix);
    return TKGCN_OK;
}

tkgcn_status tkgcn_spectrum_get(const tkgcn_spectrum *spectrum, tkgcn_mode_property property, double *values,
                                size_t length)
{
    TK_REQUIRE(spectrum);
    TK_REQUIRE(values);
    if ((unsigned)property >= PROPERTY_COUNT)
        return TK_FAIL(TKGCN_ERROR_ARGUMENT, "%d is not a property of a mode", (int)property);
    if (length > spectrum->mode_count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "values holds %zu, but there are %zu modes", length,
                       spectrum->mode_count);
    for (size_t i = 0; i < length; i++)
        values[i] = spectrum->modes[i].properties[property];
    return TKGCN_OK;
}

tkgcn_status tkgcn_spectrum_decode(const tkgcn_spectrum *spectrum, float *fields, size_t length)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(spectrum);
    TK_REQUIRE(fields);
    const size_t each = 2 * spectrum->state.network->frame_length;
    if (length == 0 || length % each != 0 || length / each > spectrum->mode_count)
        return TK_FAIL(TKGCN_ERROR_SHAPE, "%zu values are not 1 to %zu modes of two frames, %zu values each",
                       length, spectrum->mode_count, each);
    return decode_modes(spectrum, length / each, fields, NULL);
}
