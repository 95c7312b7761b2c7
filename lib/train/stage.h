/* A stage of training: what it fits in closed form, and the loss that it then descends. */
#pragma once

#include "model/model.h"
#include "train/dataset.h"

#include <tkgcn/optimizer.h>

typedef struct {
    const char *name;
    const char *span_key; /* the setting that the span follows from */
    const tk_budget *(*budget)(const tk_settings *settings);
    size_t (*span)(const tk_settings *settings); /* the consecutive frames in one sample */
    /* Builds and plans the loss of one part of a batch, whose size it chooses. `first_time` is false if the
     * model has been in this stage before. */
    tkgcn_status (*build)(tkgcn_optimizer *optimizer, bool first_time);
    /* Fills the tape's inputs with the samples that start at these frames. */
    void (*load)(tkgcn_optimizer *optimizer, const size_t *starts);
} tk_stage;

struct tkgcn_optimizer {
    tkgcn_model *model;
    tkgcn_dataset *dataset;
    tk_network *network;
    const tk_stage *stage;
    uint64_t number;
    bool has_gradient;
    tk_tape tape;
    tk_tensor *input, *target;
    size_t part_size; /* samples that go through the tape together, so that it stays in cache */
    size_t *starts;   /* [batch] */
    float *latents;   /* of all the frames, for a stage whose codec is frozen */
};

extern const tk_stage tk_autoencoder_stage, tk_stepper_stage;

/* The stages of a recipe, in order. NULL past the last. */
const tk_stage *tk_stage_at(const tk_settings *settings, size_t index);

/* The largest divisor of `batch` that is at most `most`, and at least 1. */
size_t tk_part_size(size_t batch, size_t most);

void tk_fill(tk_tensor *tensor, size_t begin, size_t end, double value);
