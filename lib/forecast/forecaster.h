/* The forecaster's parts. The stepper's tape has seen every latent vector but the newest, so observing never
 * pays for a prediction that nobody asks for, and the newest can still be corrected. */
#pragma once

#include "model/calibration.h"
#include "model/drive.h"
#include "model/runner.h"

#include <tkgcn/forecaster.h>

enum { TK_FRAMES_AT_ONCE = TK_BATCH_MULTIPLE };

/* With the stepper's own, all that a forecaster remembers. */
typedef struct {
    uint64_t frame_count; /* since the last reset */
    int64_t next_number;  /* of the frame to come */
    uint64_t has_parameters;
    float values[]; /* the newest latent vector, the one before it, the parameters and the traces */
} tk_stream;

struct tkgcn_forecaster {
    tk_network *network;
    tk_buffer *weights, *calibration; /* the second may be NULL */
    uint64_t weights_hash;
    tk_runner encoder, stepper, decoder;
    tk_driver driver;
    tk_arena arena;
    tk_stream *stream;
    size_t stream_size;
    float *newest, *previous, *parameters, *traces; /* within the stream */
    float *latents;                                 /* [TK_FRAMES_AT_ONCE][latent] */
    float *frames;                                  /* room for 3 */
    float *work;                                    /* [3][node] */
    char *backup;                                   /* the state before the call under way */
};

/* Does not ask whether the weights are trained. */
tkgcn_status tk_forecaster_create(const tkgcn_context *context, const tk_network *network,
                                  const tk_buffer *weights, tkgcn_forecaster **forecaster);

/* Between them, a failure leaves no trace. The second returns `status`. */
void tk_forecaster_begin(tkgcn_forecaster *forecaster);
tkgcn_status tk_forecaster_end(tkgcn_forecaster *forecaster, tkgcn_status status);

/* Checks and observes one frame. Leaves its latent vector in `latents`, and then the forecast of that, if the
 * prompt was long enough. */
tkgcn_status tk_observe_beside_forecast(tkgcn_forecaster *forecaster, const float *frame, size_t length,
                                        const float *inputs, size_t inputs_length);

/* Does so, and measures the frame. A misfit that cannot be measured is NaN. */
tkgcn_status tk_measure_misfits(tkgcn_forecaster *forecaster, const float *frame, size_t length,
                                const float *inputs, size_t inputs_length, double misfits[TK_MISFIT_COUNT]);

/* Forgets the frames, but not their number or the parameters. */
void tk_forecaster_forget(tkgcn_forecaster *forecaster);
