/* A static list of coarse operations: built once, planned once, then run any number of times without
 * allocating. While it is being built, a failure is remembered and the builders go on returning a stand-in,
 * so a forward pass reads as its mathematics and tk_tape_plan() reports the failure. */
#pragma once

#include "base/parallel.h"
#include "kernel/array.h"
#include "kernel/dense.h"
#include "kernel/field.h"
#include "nn/catalog.h"

typedef enum {
    TK_TRANSIENT, /* shares memory with the tensors that are not alive at the same time */
    TK_LASTING,   /* an input, or whatever else must outlive a run */
    TK_STATE,     /* lasting, and part of the tape's state: what a stream remembers between runs */
    TK_WEIGHT,    /* lies in the flat buffers */
} tk_storage;

typedef struct {
    size_t first, last; /* the times of its first and last use */
    size_t offset;
} tk_placement;

/* A dense matrix. A field is [node x channel][batch]; a sequence is [sequence x position][feature]. */
typedef struct tk_tensor {
    size_t rows, columns;
    float *value;
    float *gradient; /* NULL unless the tape trains and the tensor is differentiable */
    tk_storage storage;
    bool differentiable;
    bool has_gradient; /* something has written the gradient in this backward pass */
    bool rectified;    /* the output of a ReLU, whose one consumer gates the gradient that it writes */
    bool remembered;   /* the tape's state depends on it */
    tk_placement value_place, gradient_place;
    struct tk_tensor *next;
} tk_tensor;

typedef struct tk_tape tk_tape;
typedef struct tk_operation tk_operation;

typedef struct {
    size_t size;                              /* of the struct that starts with a tk_operation */
    void (*prepare)(tk_operation *operation); /* after the weights change; may be NULL */
    void (*forward)(tk_operation *operation);
    void (*backward)(tk_operation *operation); /* may overwrite the gradient of its output */
} tk_operation_kind;

enum { TK_MOST_INPUTS = 4, TK_MOST_PARTIALS = 64 };

struct tk_operation {
    const tk_operation_kind *kind;
    tk_tape *tape;
    tk_tensor *inputs[TK_MOST_INPUTS]; /* any may be NULL */
    tk_tensor *output;                 /* NULL for a loss */
    tk_operation *previous, *next;
};

struct tk_tape {
    tkgcn_context context;
    const tk_dense_kernels *dense;
    const tk_array_kernels *array;
    const tk_field_kernels *field;
    tk_catalog *catalog;
    bool training;
    tkgcn_status status;
    tk_arena arena;
    tk_tensor *tensors, stand_in;
    tk_operation *first, *last;

    size_t scratch_length, state_length;
    float *scratch; /* any operation's, for the length of one call */
    float *state;
    size_t seen; /* the rows that a stream has had, this run's included; its owner counts them */

    size_t learned_begin, learned_end; /* the range of the flat weights that this tape differentiates */
    float *gradient;                   /* of that range */
    double loss;                       /* of the latest forward pass */
};

/* The tape must not move afterwards. A catalog that is not sealed collects the weights that are asked for. */
void tk_tape_start(tk_tape *tape, const tkgcn_context *context, const tk_catalog *catalog, bool training);

/* Also takes a tape that is all zero. */
void tk_tape_free(tk_tape *tape);

tk_tensor *tk_tape_tensor(tk_tape *tape, size_t rows, size_t columns, tk_storage storage);

/* The weight named "layer.part". */
tk_tensor *tk_tape_weight(tk_tape *tape, const char *layer, const char *part, tk_weight_form form);

/* A weight that starts at zero and is fitted in closed form. */
static inline tk_tensor *tk_tape_fixed(tk_tape *tape, const char *layer, const char *part, size_t rows,
                                       size_t columns)
{
    return tk_tape_weight(tape, layer, part, (tk_weight_form){rows, columns, .fixed = true});
}

/* Appends a copy of an operation's struct. Returns its output. */
tk_tensor *tk_tape_append(tk_tape *tape, const tk_operation *operation);

void tk_tape_need_scratch(tk_tape *tape, size_t length);

/* Gives every tensor its memory. `result` stays readable after a run; it may be NULL. */
tkgcn_status tk_tape_plan(tk_tape *tape, tk_tensor *result);

/* Points the tape at the flat weights. Call it again whenever they change. */
void tk_tape_bind(tk_tape *tape, const float *weights);

void tk_tape_forward(tk_tape *tape);

/* Runs only the operations that the state depends on. */
void tk_tape_remember(tk_tape *tape);

/* Adds the gradient of the latest forward pass's loss to the tape's. */
void tk_tape_backward(tk_tape *tape);

/* To be called once by each writer of a tensor's gradient: true if it must add, false if it must overwrite.
 */
bool tk_gradient_accumulates(tk_tensor *tensor);

/* The same, for a writer that can only add: clears the gradient if it is the first. */
void tk_gradient_open(tk_tensor *tensor);

static inline size_t tk_learned_length(const tk_tape *tape)
{
    return tape->learned_end > tape->learned_begin ? tape->learned_end - tape->learned_begin : 0;
}

static inline size_t tk_tensor_length(const tk_tensor *tensor)
{
    return tk_product(tensor->rows, tensor->columns);
}

/* The grain that cuts `count` items into an even number of equal chunks of about `usual`, and into few enough
 * that there is room for a partial sum from each. */
static inline size_t tk_grain(size_t count, size_t usual)
{
    return tk_divide_up(
        count,
        tk_max(1, tk_min(TK_MOST_PARTIALS, count > usual ? tk_round_up(tk_divide_up(count, usual), 2) : 1)));
}
