/* A stage of training: what it fits in closed form, and the loss that it then descends. */
#pragma once

#include "base/float_state.h"
#include "train/tokens.h"

#include <tkgcn/optimizer.h>

/* One call's training of one model. */
typedef struct {
    tkgcn_model *model;
    const tkgcn_dataset *dataset;
    tkgcn_progress_callback progress; /* may be NULL */
    void *user;
    const tk_float_state *host; /* in which the callback runs */
} tk_training;

typedef struct {
    const char *name;
    const char *span_key;                                 /* the settings that the next follows from */
    size_t (*fewest_frames)(const tk_settings *settings); /* in a run */
    /* The closed-form part, which may reconfigure the model; or NULL. `first_time` is false if the model has
     * been in this stage before. */
    tkgcn_status (*prepare)(const tk_training *training, bool first_time);

    /* The rest is NULL in a stage that takes no steps. */
    const tk_budget *(*budget)(const tk_settings *settings);
    /* Builds and plans the loss of one part of a batch. Sets the optimizer's span and part size. */
    tkgcn_status (*build)(tkgcn_optimizer *optimizer);
    /* Fills the tape's inputs with a part of the batch. */
    void (*load)(tkgcn_optimizer *optimizer, size_t first_sample);
} tk_stage;

/* The optimizer's state is its moments. With early stopping, the best weights follow, and
 * then this record. */
enum { TK_SCORES_TAKEN, TK_BEST_SCORE, TK_SCORES_SINCE_BEST, TK_RECORD_LENGTH };

struct tkgcn_optimizer {
    tkgcn_model *model;
    tkgcn_dataset *owned_dataset; /* NULL within a fit */
    const tkgcn_dataset *dataset;
    tkgcn_dataset head; /* what `dataset` points at if frames are held out */
    tk_network *network;
    const tk_stage *stage;
    uint64_t number;
    bool has_gradient;
    size_t moments_length;
    tk_tape tape;
    tk_tensor *input, *target;
    size_t span;                   /* the consecutive frames in a sample */
    size_t optional_span;          /* how many of them may lie past the end of its run */
    size_t part_size;              /* samples that go through the tape together, so that it stays in cache */
    double recency;                /* the share of draws that take the last sample */
    size_t *samples, sample_count; /* every frame at which one may start */
    size_t *starts;                /* [batch] */
    float *tokens;                 /* of all the frames, for a stage whose codec is frozen */
    float *noise;
    tk_local_sample *unrolled;
};

extern const tk_stage tk_scaling_stage, tk_basis_stage, tk_autoencoder_stage, tk_stepper_stage,
    tk_local_stage, tk_period_stage, tk_regression_stage, tk_choice_stage;

/* The stages of a recipe, in order. NULL past the last. */
const tk_stage *tk_stage_at(const tk_settings *settings, size_t index);

/* The number of `stage`, which the recipe has. */
size_t tk_stage_index(const tk_settings *settings, const tk_stage *stage);

/* Fails unless the dataset has the model's nodes, channels and time step. */
tkgcn_status tk_check_dataset(const tk_model_state *state, const tkgcn_dataset *dataset);

/* Begins a stage, or resumes it. The caller undoes a failure. */
tkgcn_status tk_optimizer_begin(const tk_training *training, size_t stage, tkgcn_optimizer **optimizer);

/* Trains from stage `first` to the last. The caller undoes a failure. */
tkgcn_status tk_train(const tk_training *training, size_t first);

/* Calls the progress callback. Returns TKGCN_CANCELLED if it asks to stop. */
tkgcn_status tk_report(const tk_training *training, const char *stage, int64_t step, int64_t step_count,
                       double loss);

/* The stage's loss of `prediction` against the optimizer's target. Returns the rows' weights. */
tk_tensor *tk_add_loss(tkgcn_optimizer *optimizer, tk_tensor *prediction, double floor);

void tk_fill(tk_tensor *tensor, size_t begin, size_t end, double value);
