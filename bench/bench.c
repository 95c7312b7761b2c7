/* tkgcn-bench: times a preset's training steps and its forecast, through the public API. */
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <tkgcn/io.h>
#include <tkgcn/tkgcn.h>

enum { WARM_UP = 3, REPEATS = 25, HORIZON = 300 };

typedef struct {
    tkgcn_model *model;
    tkgcn_optimizer *optimizer;
    float *frames, *forecast;
    size_t frame_count, frame_length;
    tkgcn_forecaster *forecaster;
} workload;

static void check(tkgcn_status status)
{
    if (status == TKGCN_OK)
        return;
    fprintf(stderr, "tkgcn-bench: %s\n", tkgcn_error_message());
    exit(1);
}

static float *allocate_frames(size_t count, size_t length)
{
    float *frames = calloc(count, length * sizeof *frames);
    if (!frames) {
        perror("tkgcn-bench");
        exit(1);
    }
    return frames;
}

static double now_ms(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return 1e3 * (double)time.tv_sec + 1e-6 * (double)time.tv_nsec;
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ms(void (*action)(const workload *), const workload *work)
{
    double spans[WARM_UP + REPEATS];
    for (size_t i = 0; i < WARM_UP + REPEATS; i++) {
        double start = now_ms();
        action(work);
        spans[i] = now_ms() - start;
    }
    qsort(spans + WARM_UP, REPEATS, sizeof *spans, ascending);
    return spans[WARM_UP + REPEATS / 2];
}

static void train_step(const workload *work)
{
    check(tkgcn_optimizer_backward(work->optimizer, NULL, 0, NULL));
    check(tkgcn_optimizer_step(work->optimizer));
}

static void forecast(const workload *work)
{
    size_t prompt = tkgcn_model_shortest_prompt(work->model);
    check(tkgcn_forecaster_reset(work->forecaster));
    check(tkgcn_forecaster_observe(work->forecaster,
                                   work->frames + (work->frame_count - prompt) * work->frame_length,
                                   prompt * work->frame_length));
    check(tkgcn_forecaster_step(work->forecaster, work->forecast, HORIZON * work->frame_length));
}

static tkgcn_graph *read_graph(const char *path)
{
    tkgcn_graph *graph = NULL;
    tkgcn_mesh *mesh = NULL;
    if (strcmp(path, "builtin") == 0) {
        check(tkgcn_graph_create_ventricles(&graph));
        return graph;
    }
    check(tkgcn_mesh_read(path, &mesh));
    check(tkgcn_mesh_create_graph(mesh, &graph));
    tkgcn_mesh_release(mesh);
    return graph;
}

static void run(const tkgcn_context *context, const tkgcn_config *config, const char *mesh_path,
                const char *series_path)
{
    tkgcn_graph *graph = read_graph(mesh_path);
    tkgcn_series *series = NULL;
    tkgcn_dataset *dataset = NULL;
    check(tkgcn_series_open(series_path, &series));
    const size_t nodes = tkgcn_series_node_count(series), channels = tkgcn_series_channel_count(series);
    workload work = {.frame_count = tkgcn_series_frame_count(series), .frame_length = nodes * channels};
    work.frames = allocate_frames(work.frame_count, work.frame_length);
    work.forecast = allocate_frames(HORIZON, work.frame_length);
    check(tkgcn_series_read(series, 0, work.frames, work.frame_count * work.frame_length));
    check(tkgcn_dataset_create(work.frames, work.frame_count * work.frame_length, nodes, channels, 1,
                               &dataset));
    check(tkgcn_model_create(context, graph, channels, config, &work.model));

    for (size_t stage = 0; tkgcn_model_stage_name(work.model, stage); stage++) {
        check(tkgcn_optimizer_create(work.model, dataset, stage, &work.optimizer));
        if (tkgcn_optimizer_step_count(work.optimizer) > 0)
            printf("stage%zu_step_ms %.2f\n", stage + 1, median_ms(train_step, &work));
        tkgcn_optimizer_release(work.optimizer);
    }
    check(tkgcn_forecaster_create(NULL, work.model, &work.forecaster));
    printf("forecast%d_ms %.2f\n", HORIZON, median_ms(forecast, &work));

    tkgcn_forecaster_release(work.forecaster);
    tkgcn_model_release(work.model);
    tkgcn_dataset_release(dataset);
    tkgcn_series_release(series);
    tkgcn_graph_release(graph);
    free(work.frames);
    free(work.forecast);
}

static int usage(FILE *stream, int status)
{
    fputs("Usage: tkgcn-bench PRESET MESH SERIES [--threads N] [--isa 0|1|2] [--set KEY=VALUE]...\n"
          "Prints the median time of a training step in each stage, and of a 300-frame forecast.\n"
          "--isa limits the kernels to the baseline, AVX2 or AVX-512.\n",
          stream);
    return status;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"threads", required_argument, NULL, 't'},
                                            {"isa", required_argument, NULL, 'i'},
                                            {"set", required_argument, NULL, 's'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    static tkgcn_context *context;
    static tkgcn_config *config;
    check(tkgcn_context_create(&context));
    check(tkgcn_model_config_create(&config));
    for (int option = 0; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == 'h' || option == '?')
            return option == 'h' ? usage(stdout, 0) : usage(stderr, 2);
        char *rest = NULL, *equals = strchr(optarg, '=');
        int32_t number = (int32_t)strtol(optarg, &rest, 10);
        if (option == 's' ? !equals : *rest != '\0')
            return usage(stderr, 2);
        if (option == 's')
            *equals = '\0';
        check(option == 's'   ? tkgcn_config_set(config, optarg, equals + 1)
              : option == 't' ? tkgcn_context_set_threads(context, number)
                              : tkgcn_context_limit_isa(context, (tkgcn_isa)number));
    }
    if (argc - optind != 3)
        return usage(stderr, 2);
    check(tkgcn_config_set(config, "preset", argv[optind]));
    fprintf(stderr, "%s, %d threads\n", tkgcn_context_kernels(context), tkgcn_context_threads(context));
    run(context, config, argv[optind + 1], argv[optind + 2]);
    tkgcn_config_release(config);
    tkgcn_context_release(context);
    return 0;
}
