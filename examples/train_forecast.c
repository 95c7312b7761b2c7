/* Simulates a paced heart, trains a small model on the first frames, and forecasts the rest.
 * Usage: train_forecast [MODEL], where MODEL is a file to save the model in. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tkgcn/tkgcn.h>

enum { TRAINING_FRAMES = 300, HORIZON = 100, FRAME_INTERVAL = 2 };

/* Far smaller than the preset's own sizes, to train in seconds. */
static const char settings[] = "preset: paper\n"
                               "codec: {latent: 16, steps: 300, batch: 8, rate: 0.01}\n"
                               "koopman: {horizon: 1}\n"
                               "stepper: {window: 16, steps: 2000, batch: 8, rate: 0.005}\n"
                               "transformer: {width: 32, hidden: 64, layers: 1}\n";

static void check(tkgcn_status status)
{
    if (status != TKGCN_OK) {
        fprintf(stderr, "%s: %s\n", tkgcn_status_name(status), tkgcn_error_message());
        exit(EXIT_FAILURE);
    }
}

static void simulate(const tkgcn_graph *graph, size_t frame_count, float *frames)
{
    tkgcn_config *config;
    tkgcn_simulator *simulator;
    check(tkgcn_simulator_config_create(&config));
    check(tkgcn_config_set(config, "protocol", "1"));
    check(tkgcn_config_set_number(config, "frame_interval", FRAME_INTERVAL));
    check(tkgcn_simulator_create(NULL, graph, config, &simulator));
    check(tkgcn_simulator_step(simulator, frame_count, frames, frame_count * tkgcn_graph_node_count(graph)));
    tkgcn_simulator_release(simulator);
    tkgcn_config_release(config);
}

static int32_t report(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    (void)user;
    if (step == step_count)
        fprintf(stderr, "trained the %s to a loss of %.2e\n", stage, loss);
    return 0;
}

static tkgcn_model *train(const tkgcn_graph *graph, const float *frames, size_t length)
{
    tkgcn_config *config;
    tkgcn_dataset *dataset;
    tkgcn_model *model;
    check(tkgcn_model_config_create(&config));
    check(tkgcn_config_read_yaml(config, settings, strlen(settings)));
    check(tkgcn_model_create(NULL, graph, 1, config, &model));
    check(tkgcn_dataset_create(frames, length, tkgcn_graph_node_count(graph), 1, FRAME_INTERVAL, &dataset));
    check(tkgcn_model_fit(model, dataset, report, NULL));
    tkgcn_dataset_release(dataset);
    tkgcn_config_release(config);
    return model;
}

int main(int argc, char **argv)
{
    tkgcn_graph *graph;
    check(tkgcn_graph_create_ventricles(&graph));
    size_t node_count = tkgcn_graph_node_count(graph);
    size_t past_length = TRAINING_FRAMES * node_count, future_length = HORIZON * node_count;
    float *past = malloc((past_length + 2 * future_length) * sizeof *past);
    if (!past)
        return EXIT_FAILURE;
    float *truth = past + past_length, *forecast = truth + future_length;
    simulate(graph, TRAINING_FRAMES + HORIZON, past);

    tkgcn_model *model = train(graph, past, past_length);
    if (argc > 1)
        check(tkgcn_model_save(model, argv[1]));

    tkgcn_forecaster *forecaster;
    check(tkgcn_forecaster_create(NULL, model, &forecaster));
    check(tkgcn_forecaster_observe(forecaster, past, past_length));
    check(tkgcn_forecaster_step(forecaster, forecast, future_length));

    double error;
    check(tkgcn_metric_compute(TKGCN_METRIC_MSE, forecast, truth, future_length, &error));
    printf("mean squared error over %d frames: %.2e\n", HORIZON, error);

    tkgcn_forecaster_release(forecaster);
    tkgcn_model_release(model);
    tkgcn_graph_release(graph);
    free(past);
    return EXIT_SUCCESS;
}
