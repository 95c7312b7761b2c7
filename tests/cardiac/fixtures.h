/* Meshes and simulators for the cardiac tests. */
#pragma once

#include "support/check.h"

#include "graph/graph.h"

/* A box of `cubes` along x, y and z, each cut into six tetrahedra; or, with none along z, a sheet of
 * triangles. Nodes run along x first. Where there is a function `keep`, it picks the cells by their first
 * corner. */
tkgcn_graph *lattice(const size_t cubes[3], double spacing, bool (*keep)(tk_point at));

tkgcn_graph *ventricles(void);

/* A copy that is scaled, turned, shifted, and numbered backwards. */
tkgcn_graph *moved(const tkgcn_graph *graph, double scale);

/* How moved() turns a direction. */
tk_point turned(tk_point direction);

/* What goes into a simulator. Only the graph and the YAML are needed. */
typedef struct {
    const tkgcn_graph *graph;
    const char *yaml;
    const double *fibres;
    const int32_t *regions;
    const tkgcn_context *context;
} recipe;

tkgcn_status try_simulator(recipe from, tkgcn_simulator **simulator);
tkgcn_simulator *new_simulator(recipe from);

/* Creation fails with TKGCN_ERROR_CONFIG and a message that contains `words`. */
void assert_refused(const tkgcn_graph *graph, const char *yaml, const char *words);

/* Steps on, and returns [frame][node] in memory that lasts. */
float *run(tkgcn_simulator *simulator, size_t frame_count);

/* The same for a simulator that is made for the purpose. */
float *simulate(recipe from, size_t frame_count);
