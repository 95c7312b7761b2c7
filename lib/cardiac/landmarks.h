/* Finds the anatomy of a ventricular mesh from its shape alone. */
#pragma once

#include "graph/graph.h"

enum { TK_RIGHT_SITES = 3 };

typedef struct {
    double size; /* the root mean square distance of the tissue from its centroid: about 45 mm in an adult */
    size_t apex, beside_apex;
    size_t right_sites[TK_RIGHT_SITES]; /* the right ventricle's margin, then its wall to either side */
} tk_landmarks;

/* Weighs nodes by `masses`, and never picks one that has none. An `apex` of -1 asks for the search. */
tk_landmarks tk_find_landmarks(const tkgcn_graph *graph, const double *masses, int32_t apex);
