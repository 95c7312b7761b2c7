/* Meshes and simulators for the cardiac tests. */
#include "cardiac/fixtures.h"

#include <string.h>

tkgcn_graph *lattice(const size_t cubes[3], double spacing, bool (*keep)(tk_point at))
{
    /* Each cell is a path along the axes, in one of their orders. */
    static const size_t orders[6][3] = {{0, 1, 2}, {1, 0, 2}, {0, 2, 1}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
    const size_t strides[] = {1, cubes[0] + 1, (cubes[0] + 1) * (cubes[1] + 1)}, axes = cubes[2] > 0 ? 3 : 2;
    size_t node_count = strides[2] * (cubes[2] + 1), length = 0;
    double *points = guarded_memory(3 * node_count * sizeof *points);
    int32_t *cells = guarded_memory(24 * node_count * sizeof *cells);
    for (size_t node = 0; node < node_count; node++) {
        bool inner = true;
        for (size_t axis = 0; axis < axes; axis++) {
            size_t step = node / strides[axis] % (cubes[axis] + 1);
            points[3 * node + axis] = spacing * (double)step;
            inner &= step < cubes[axis];
        }
        if (!inner || (keep && !keep(tk_point_at(points + 3 * node))))
            continue;
        for (size_t path = 0; path < (axes == 3 ? 6 : 2); path++) {
            cells[length++] = (int32_t)node;
            for (size_t i = 0; i < axes; i++, length++)
                cells[length] = cells[length - 1] + (int32_t)strides[orders[path][i]];
        }
    }
    tkgcn_graph *graph = NULL;
    assert_ok(tk_graph_create(points, node_count, (tk_cells){length / (axes + 1), axes + 1, cells}, &graph));
    return graph;
}

tkgcn_graph *ventricles(void)
{
    tkgcn_graph *graph = NULL;
    assert_ok(tkgcn_graph_create_ventricles(&graph));
    return graph;
}

tk_point turned(tk_point direction)
{
    return (tk_point){tk_inner(direction, (tk_point){2, 3, 6}) / 7,
                      tk_inner(direction, (tk_point){3, -6, 2}) / 7,
                      tk_inner(direction, (tk_point){6, 2, -3}) / 7};
}

tkgcn_graph *moved(const tkgcn_graph *graph, double scale)
{
    size_t last = graph->node_count - 1, length = graph->cell_count * graph->corner_count;
    tk_point *points = guarded_memory(graph->node_count * sizeof *points);
    int32_t *cells = guarded_memory(length * sizeof *cells);
    for (size_t node = 0; node <= last; node++)
        points[last - node] =
            tk_scaled(tk_plus(turned(tk_graph_point(graph, node)), (tk_point){90, -40, 7}), scale);
    for (size_t i = 0; i < length; i++)
        cells[i] = (int32_t)last - graph->cells[i];
    tkgcn_graph *copy = NULL;
    assert_ok(tk_graph_create((const double *)points, last + 1,
                              (tk_cells){graph->cell_count, graph->corner_count, cells}, &copy));
    return copy;
}

tkgcn_status try_simulator(recipe from, tkgcn_simulator **simulator)
{
    tkgcn_config *config = NULL;
    assert_ok(tkgcn_simulator_config_create(&config));
    assert_ok(tkgcn_config_read_yaml(config, from.yaml, strlen(from.yaml)));
    size_t cell_count = from.graph->cell_count;
    tkgcn_status status = tkgcn_simulator_create_with_tissue(from.context, from.graph, config, from.fibres,
                                                             from.fibres ? 3 * cell_count : 0, from.regions,
                                                             from.regions ? cell_count : 0, simulator);
    tkgcn_config_release(config);
    return status;
}

tkgcn_simulator *new_simulator(recipe from)
{
    tkgcn_simulator *simulator = NULL;
    assert_ok(try_simulator(from, &simulator));
    return simulator;
}

void assert_refused(const tkgcn_graph *graph, const char *yaml, const char *words)
{
    tkgcn_simulator *simulator = (tkgcn_simulator *)&simulator;
    assert_fails(try_simulator((recipe){.graph = graph, .yaml = yaml}, &simulator), TKGCN_ERROR_CONFIG,
                 words);
    assert_null(simulator);
}

float *run(tkgcn_simulator *simulator, size_t frame_count)
{
    size_t length = frame_count * tkgcn_simulator_node_count(simulator);
    float *voltage = guarded_memory(length * sizeof *voltage);
    assert_ok(tkgcn_simulator_step(simulator, frame_count, voltage, length));
    return voltage;
}

float *simulate(recipe from, size_t frame_count)
{
    tkgcn_simulator *simulator = new_simulator(from);
    float *voltage = run(simulator, frame_count);
    tkgcn_simulator_release(simulator);
    return voltage;
}
