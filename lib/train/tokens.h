/* A dataset as a stepper reads it. */
#pragma once

#include "model/model.h"
#include "train/dataset.h"

/* Gives the network the dataset's kinds of input, or fails if its stepper was trained with others. */
tkgcn_status tk_adopt_inputs(tk_model_state *state, const tkgcn_dataset *dataset);

/* Fits the weights that turn inputs and parameters into features. A further fit keeps them, and
 * renews only the profile. */
tkgcn_status tk_fit_drive(const tkgcn_model *model, const tkgcn_dataset *dataset, bool first_time);

/* [frame][drive + latent], in `arena`: the features of the step after each frame, which are 0 at the end of a
 * run, and that frame's standardized latent vector. */
tkgcn_status tk_tokenize(const tkgcn_model *model, const tkgcn_dataset *dataset, tk_arena *arena,
                         float **tokens);
