/* A forecaster inside a solver's time loop. The solver carries heat around a ring, on which one spot is
 * warmed and cooled in turn. It trains a model on its first frames. From then on it shows the forecaster each
 * new frame, and at times asks what a probe will read a little later. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tkgcn/tkgcn.h>

enum { NODES = 48, TRAINING_FRAMES = 300, LAST_FRAME = 360, LEAD = 12, PROBE = 10 };

static const double turn = 6.283185307179586;

static const char settings[] = "preset: paper\n"
                               "codec: {latent: 8, steps: 800, batch: 16}\n"
                               "stepper: {window: 8, steps: 2000, rate: 0.005}\n"
                               "transformer: {width: 32, hidden: 64, layers: 1}\n";

static void check(tkgcn_status status)
{
    if (status != TKGCN_OK) {
        fprintf(stderr, "%s\n", tkgcn_error_message());
        exit(EXIT_FAILURE);
    }
}

/* One upwind step of advection with decay. */
static void solve(float *heat, int frame)
{
    float upwind = heat[NODES - 1];
    for (int node = 0; node < NODES; node++) {
        float here = heat[node];
        heat[node] = 0.98F * (0.2F * here + 0.8F * upwind);
        upwind = here;
    }
    heat[0] += (float)sin(turn * frame / 31.7);
}

static tkgcn_graph *create_ring(void)
{
    double points[NODES][3] = {{0}};
    int32_t edges[NODES][2];
    for (int32_t node = 0; node < NODES; node++) {
        points[node][0] = cos(turn * node / NODES);
        points[node][1] = sin(turn * node / NODES);
        edges[node][0] = node;
        edges[node][1] = (node + 1) % NODES;
    }
    tkgcn_graph *ring;
    check(tkgcn_graph_create_from_edges(&points[0][0], 3 * NODES, &edges[0][0], 2 * NODES, &ring));
    return ring;
}

/* Each handle keeps what it needs of the others, so only the forecaster has to stay. */
static tkgcn_forecaster *learn(const float *frames, size_t length)
{
    tkgcn_graph *ring = create_ring();
    tkgcn_dataset *dataset;
    tkgcn_config *config;
    tkgcn_model *model;
    tkgcn_forecaster *forecaster;
    check(tkgcn_dataset_create(frames, length, NODES, 1, 1.0, &dataset));
    check(tkgcn_model_config_create(&config));
    check(tkgcn_config_read_yaml(config, settings, strlen(settings)));
    check(tkgcn_model_create(NULL, ring, 1, config, &model));
    check(tkgcn_model_fit(model, dataset, NULL, NULL));
    check(tkgcn_forecaster_create(NULL, model, &forecaster));
    check(tkgcn_forecaster_observe(forecaster, frames, length));
    tkgcn_model_release(model);
    tkgcn_config_release(config);
    tkgcn_dataset_release(dataset);
    tkgcn_graph_release(ring);
    return forecaster;
}

/* Looks LEAD frames ahead, and comes back to the present. None of these calls allocates. */
static float look_ahead(tkgcn_forecaster *forecaster, void *snapshot, size_t size)
{
    const int32_t probe = PROBE;
    float reading;
    check(tkgcn_forecaster_snapshot(forecaster, snapshot, size));
    check(tkgcn_forecaster_advance(forecaster, LEAD));
    check(tkgcn_forecaster_decode(forecaster, &probe, 1, &reading, 1));
    check(tkgcn_forecaster_restore(forecaster, snapshot, size));
    return reading;
}

int main(void)
{
    static float heat[NODES], record[TRAINING_FRAMES * NODES];
    for (int frame = 0; frame < TRAINING_FRAMES; frame++) {
        solve(heat, frame);
        memcpy(&record[frame * NODES], heat, sizeof heat);
    }
    tkgcn_forecaster *forecaster = learn(record, TRAINING_FRAMES * NODES);
    size_t size = tkgcn_forecaster_snapshot_size(forecaster);
    void *snapshot = malloc(size);
    if (!snapshot)
        return EXIT_FAILURE;

    for (int frame = TRAINING_FRAMES; frame < LAST_FRAME;) {
        float expected = look_ahead(forecaster, snapshot, size);
        for (int step = 0; step < LEAD; step++) {
            solve(heat, frame++);
            check(tkgcn_forecaster_observe(forecaster, heat, NODES));
        }
        printf("frame %d: forecast %+.3f, solver %+.3f\n", frame - 1, expected, heat[PROBE]);
    }

    free(snapshot);
    tkgcn_forecaster_release(forecaster);
    return EXIT_SUCCESS;
}
