/** @file
 *  Koopman analysis: a model's linear operator K, its eigenvalues, and its modes on the mesh. */
#ifndef TKGCN_SPECTRUM_H
#define TKGCN_SPECTRUM_H

#include <tkgcn/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/** K and its modes. A conjugate pair of eigenvalues is one mode. Modes are ranked by their weight, or, where
 *  that is unknown, by how slowly they decay. It may be shared between threads. */
typedef struct tkgcn_spectrum tkgcn_spectrum;

/** What K acts on. */
typedef enum tkgcn_operator_kind {
    TKGCN_OPERATOR_LEARNED = 0,   /**< The latent vector: K is the weight "koopman.matrix". */
    TKGCN_OPERATOR_COMPANION = 1, /**< Delayed latent vectors, newest first: K is the whole step. */
    TKGCN_OPERATOR_PROJECTED = 2, /**< Their leading components, since they hold more than 1,024 values. */
    TKGCN_OPERATOR_KERNEL = 3     /**< The leading components of a kernel regression's observables. */
} tkgcn_operator_kind;

/** What there is to know of each mode. Times are in the unit of tkgcn_model_time_step(). */
typedef enum tkgcn_mode_property {
    TKGCN_MODE_REAL = 0,      /**< The real part of the eigenvalue, for one step. */
    TKGCN_MODE_IMAGINARY = 1, /**< Its imaginary part, which is never negative. */
    TKGCN_MODE_FREQUENCY = 2, /**< Cycles per unit of time. */
    TKGCN_MODE_GROWTH = 3,    /**< The mode changes as exp(growth x time). */
    TKGCN_MODE_AMPLITUDE = 4, /**< Its root mean square in the frames, in their units; NaN with no frames. */
    TKGCN_MODE_WEIGHT = 5     /**< What decay leaves of that amplitude, on average over 300 steps. */
} tkgcn_mode_property;

/** Analyses a trained model. That of a linear model with inputs is the spectrum of its unforced step.
 *  @param context  NULL stands for the model's.
 *  @param frames   Consecutive frames, `[frame][node][channel]`, of which the newest 1,200 or so give the
 *                  amplitudes. NULL, with a @p length of 0, will do unless K must be projected. A kernel
 *                  regression keeps its training frames, and uses those instead. NaN is interpolated.
 *  @return TKGCN_ERROR_STATE if the model has no K, or is driven and not linear. */
TKGCN_API tkgcn_status tkgcn_spectrum_create(const tkgcn_context *context, const tkgcn_model *model,
                                             const float *frames, size_t length, tkgcn_spectrum **spectrum);

/** Frees a spectrum. NULL is allowed. */
TKGCN_API void tkgcn_spectrum_release(tkgcn_spectrum *spectrum);

/** @return What K acts on. */
TKGCN_API tkgcn_operator_kind tkgcn_spectrum_kind(const tkgcn_spectrum *spectrum);

/** @return The number of rows of K, and of its columns. */
TKGCN_API size_t tkgcn_spectrum_size(const tkgcn_spectrum *spectrum);

/** @return The number of modes. */
TKGCN_API size_t tkgcn_spectrum_mode_count(const tkgcn_spectrum *spectrum);

/** Copies K, `[next][current]`. */
TKGCN_API tkgcn_status tkgcn_spectrum_get_matrix(const tkgcn_spectrum *spectrum, double *matrix,
                                                 size_t length);

/** Copies one property of the @p length leading modes. */
TKGCN_API tkgcn_status tkgcn_spectrum_get(const tkgcn_spectrum *spectrum, tkgcn_mode_property property,
                                          double *values, size_t length);

/** Decodes the leading modes into the units of the training data. A mode adds to the field the real part of
 *  (a + i b) exp((growth + 2 pi i frequency) t), at some phase, with its amplitude or, where that is unknown,
 *  a root mean square of 1. A decoder that is not linear is linearized about the mean latent vector.
 *  @param fields  Receives `[mode][a, b][node][channel]`, for as many modes as @p length values hold. */
TKGCN_API tkgcn_status tkgcn_spectrum_decode(const tkgcn_spectrum *spectrum, float *fields, size_t length);

#ifdef __cplusplus
}
#endif
#endif
