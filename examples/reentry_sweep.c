/* An S1-S2 sweep. A premature beat (S2) on the tail of a normal one (S1) starts re-entry only within a window
 * of coupling intervals. A model that was trained on other rhythms finds that window, and the simulator
 * checks it. Usage: reentry_sweep [STEPS], where STEPS is the number of training steps. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tkgcn/tkgcn.h>

enum { NODES = 1094, CHANNELS = 2, FRAME = NODES * CHANNELS, FRAMES = 500 };

/* The coupling intervals, in frames. */
enum { EARLIEST = 90, LATEST = 160, TRIALS = LATEST - EARLIEST + 1 };

static const double frame_interval = 0.5;

/* The sites of the simulator's protocol 3: the apex, then the right ventricle. */
#define S1_S2 "[{node: 2, radius: 9.5}, {node: 640, radius: 15.3, start: %g}]"

/* No beat here starts at either of those sites. The fast and early ones meet tissue that has partly
 * recovered. */
static const char *const training_rhythms[] = {
    "[{node: 1080, start: 5, period: 37}, {node: 120, start: 24, period: 43}]",
    "[{node: 240, radius: 18, start: 5, period: 17}, {node: 1040, radius: 18, start: 20, period: 23}]",
    "[{node: 800, radius: 20, start: 5, period: 29}, {node: 200, radius: 20, start: 12, period: 13}]",
    "[{node: 320, start: 5, period: 110}, {node: 960, radius: 18, start: 50, period: 113}]",
    "[{node: 720, start: 5, period: 51}, {node: 480, radius: 18, start: 44, period: 19}]",
    "[{node: 560, start: 5}, {node: 400, radius: 20, start: 25, period: 9, count: 3}]",
};

/* The latest run of the simulator. Row t of the current acts on the way to frame t. */
static float states[FRAMES][NODES][CHANNELS], currents[FRAMES][NODES];

static void check(tkgcn_status status)
{
    if (status != TKGCN_OK) {
        fprintf(stderr, "%s\n", tkgcn_error_message());
        exit(EXIT_FAILURE);
    }
}

static double seconds(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void simulate(const tkgcn_graph *heart, const char *stimuli)
{
    tkgcn_config *config;
    tkgcn_simulator *simulator;
    check(tkgcn_simulator_config_create(&config));
    check(tkgcn_config_set(config, "stimuli", stimuli));
    check(tkgcn_config_set_number(config, "frame_interval", frame_interval));
    check(tkgcn_simulator_create(NULL, heart, config, &simulator));
    for (int frame = 0; frame < FRAMES; frame++) {
        check(tkgcn_simulator_step(simulator, 1, NULL, 0));
        check(tkgcn_simulator_get_state(simulator, &states[frame][0][0], FRAME));
        check(tkgcn_simulator_get_stimulus(simulator, currents[frame], NODES));
    }
    tkgcn_simulator_release(simulator);
    tkgcn_config_release(config);
}

static tkgcn_forecaster *learn(const tkgcn_graph *heart, const char *steps)
{
    tkgcn_dataset *dataset;
    check(tkgcn_dataset_create(NULL, 0, NODES, CHANNELS, frame_interval, &dataset));
    check(tkgcn_dataset_declare_inputs(dataset, TKGCN_INPUTS_PER_NODE, 1, 0));
    for (size_t run = 0; run < sizeof training_rhythms / sizeof *training_rhythms; run++) {
        simulate(heart, training_rhythms[run]);
        check(tkgcn_dataset_add_run(dataset, &states[0][0][0], NULL, FRAMES * FRAME, &currents[0][0],
                                    FRAMES * NODES, NULL, 0, 0));
    }
    tkgcn_config *config;
    tkgcn_model *model;
    tkgcn_forecaster *forecaster;
    check(tkgcn_model_config_create(&config));
    check(tkgcn_config_set(config, "preset", "local"));
    check(tkgcn_config_set(config, "stepper.steps", steps));
    check(tkgcn_model_create(NULL, heart, CHANNELS, config, &model));
    check(tkgcn_model_fit(model, dataset, NULL, NULL));
    check(tkgcn_forecaster_create(NULL, model, &forecaster));
    tkgcn_model_release(model);
    tkgcn_config_release(config);
    tkgcn_dataset_release(dataset);
    return forecaster;
}

/* Two beats alone have died out long before the last frame. A wave covers more than 1% of the nodes. */
static bool is_active(float state[NODES][CHANNELS])
{
    int excited = 0;
    for (int node = 0; node < NODES; node++)
        excited += state[node][0] > 0.5F;
    return excited > NODES / 100;
}

static void advance(tkgcn_forecaster *forecaster, size_t first, size_t end)
{
    check(tkgcn_forecaster_step_driven(forecaster, end - first, currents[first], (end - first) * NODES, NULL,
                                       0));
}

/* The trials differ only from frame EARLIEST on, so the first one leaves a snapshot there for the others. Of
 * the simulator's run, the forecaster reads the currents alone. */
static bool forecast_reentry(tkgcn_forecaster *forecaster, void *snapshot, size_t size, bool is_first)
{
    static const float rest[FRAME], no_current[NODES];
    static float last[NODES][CHANNELS];
    if (is_first) {
        check(tkgcn_forecaster_observe_driven(forecaster, rest, FRAME, no_current, NODES));
        advance(forecaster, 0, EARLIEST);
        check(tkgcn_forecaster_snapshot(forecaster, snapshot, size));
    }
    check(tkgcn_forecaster_restore(forecaster, snapshot, size));
    advance(forecaster, EARLIEST, FRAMES);
    check(tkgcn_forecaster_decode(forecaster, NULL, 0, &last[0][0], FRAME));
    return is_active(last);
}

/* `marks` has a character for each trial: # for re-entry. */
static void print_window(const char *name, const char *marks, double duration)
{
    printf("%s  %s  %5.2f s  ", name, marks, duration);
    if (strchr(marks, '#'))
        printf("re-entry from %.1f to %.1f\n",
               (double)(EARLIEST + strchr(marks, '#') - marks) * frame_interval,
               (double)(EARLIEST + strrchr(marks, '#') - marks) * frame_interval);
    else
        puts("no re-entry");
}

int main(int argc, char **argv)
{
    tkgcn_graph *heart;
    check(tkgcn_graph_create_ventricles(&heart));
    const double start = seconds();
    tkgcn_forecaster *forecaster = learn(heart, argc > 1 ? argv[1] : "50000");
    printf("trained in %.1f s; sweeping S2 from %.1f to %.1f\n", seconds() - start, EARLIEST * frame_interval,
           LATEST * frame_interval);
    const size_t size = tkgcn_forecaster_snapshot_size(forecaster);
    void *snapshot = malloc(size);
    if (!snapshot)
        return EXIT_FAILURE;

    char simulated[TRIALS + 1] = "", forecast[TRIALS + 1] = "", stimuli[128];
    double simulating = 0, forecasting = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        snprintf(stimuli, sizeof stimuli, S1_S2, (EARLIEST + trial) * frame_interval);
        const double before = seconds();
        simulate(heart, stimuli);
        simulated[trial] = is_active(states[FRAMES - 1]) ? '#' : '.';
        const double between = seconds();
        forecast[trial] = forecast_reentry(forecaster, snapshot, size, trial == 0) ? '#' : '.';
        simulating += between - before;
        forecasting += seconds() - between;
    }
    print_window("surrogate", forecast, forecasting);
    print_window("simulator", simulated, simulating);

    free(snapshot);
    tkgcn_forecaster_release(forecaster);
    tkgcn_graph_release(heart);
    return EXIT_SUCCESS;
}
