/* When the library allocates, and what it does when that fails. The linker sends its calls through here. */
#include "base/random.h"
#include "model/model.h"
#include "support/presets.h"

#include <errno.h>
#include <execinfo.h>

static size_t allocations, failing; /* allocation number `failing`, counted from 1, fails */

enum { MOST_PATHS = 1 << 14, PATH_LENGTH = 4, MOST_OWN_CALLS = 4 };

/* While `recording`, the number of the first allocation on each path of innermost calls. */
static struct {
    bool recording;
    size_t count, numbers[MOST_PATHS];
    uint64_t hashes[MOST_PATHS];
} paths;

static void record_path(const void *caller)
{
    void *calls[MOST_OWN_CALLS + PATH_LENGTH] = {0}, **first = calls;
    backtrace(calls, TK_COUNT(calls));
    while (*first != caller && first < calls + MOST_OWN_CALLS)
        first++;
    const uint64_t hash = tk_hash(0, first, PATH_LENGTH * sizeof *first);
    for (size_t i = 0; i < paths.count; i++)
        if (paths.hashes[i] == hash)
            return;
    assert_true(paths.count < MOST_PATHS);
    paths.hashes[paths.count] = hash;
    paths.numbers[paths.count++] = allocations + 1;
}

int real_memalign(void **memory, size_t alignment, size_t size) __asm__("__real_posix_memalign");
int counted_memalign(void **memory, size_t alignment, size_t size) __asm__("__wrap_posix_memalign");

int counted_memalign(void **memory, size_t alignment, size_t size)
{
    if (paths.recording)
        record_path(__builtin_return_address(0));
    return ++allocations == failing ? ENOMEM : real_memalign(memory, alignment, size);
}

typedef struct {
    tkgcn_model *model;
    tkgcn_dataset *dataset;
    tkgcn_forecaster *forecaster;
    const char *path;
} setting;

static const tkgcn_context one_thread = {.threads = 1};

static int set_up(void **state)
{
    setting *s = *state = guarded_memory(sizeof *s);
    s->model = create_fitted_model(&one_thread,
                                   "{codec.steps: 1, stepper.steps: 1, transformer: {norm: pre, layers: 1}, "
                                   "validation: {interval: 1, origins: 1, frames: 4}}");
    s->dataset = create_wave(tkgcn_model_graph(s->model));
    s->forecaster = create_prompted(s->model);
    s->path = scratch_path("model");
    assert_ok(tkgcn_model_save(s->model, s->path));
    return 0;
}

static int tear_down(void **state)
{
    setting *s = *state;
    tkgcn_forecaster_release(s->forecaster);
    tkgcn_dataset_release(s->dataset);
    tkgcn_model_release(s->model);
    return 0;
}

static void check_forecaster(const tkgcn_model *model)
{
    tkgcn_forecaster *forecaster = NULL;
    allocations = 0;
    assert_ok(tkgcn_forecaster_create(NULL, model, &forecaster));
    assert_true(allocations > 0);
    const size_t length = (size_t)FRAMES * FRAME, size = tkgcn_forecaster_snapshot_size(forecaster);
    float *frames = wave_series(1);
    void *snapshot = guarded_memory(size);
    allocations = 0;
    assert_ok(tkgcn_forecaster_observe(forecaster, frames, (size_t)SERIES_FRAMES * FRAME));
    assert_ok(tkgcn_forecaster_snapshot(forecaster, snapshot, size));
    assert_ok(tkgcn_forecaster_step(forecaster, frames, length));
    assert_ok(tkgcn_forecaster_advance(forecaster, FRAMES));
    assert_ok(tkgcn_forecaster_decode(forecaster, &(int32_t){3}, 1, frames, CHANNELS));
    assert_ok(tkgcn_forecaster_correct(forecaster, frames, FRAME));
    if (model->state.calibration) {
        assert_ok(tkgcn_forecaster_observe_scored(forecaster, frames, FRAME, NULL, 0, &(double){0}));
        assert_ok(tkgcn_model_get_margins(model, 0.9, 0, frames, FRAME));
    }
    assert_ok(tkgcn_forecaster_reset(forecaster));
    assert_ok(tkgcn_forecaster_restore(forecaster, snapshot, size));
    assert_int_equal(allocations, 0);
    tkgcn_forecaster_release(forecaster);
}

static void check_training_steps(tkgcn_model *model, const tkgcn_dataset *dataset)
{
    for (size_t stage = 0; tkgcn_model_stage_name(model, stage); stage++) {
        tkgcn_optimizer *optimizer = NULL;
        assert_ok(tkgcn_optimizer_create(model, dataset, stage, &optimizer));
        allocations = 0;
        if (tkgcn_optimizer_step_count(optimizer) > 0) {
            assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
            assert_ok(tkgcn_optimizer_step(optimizer));
        }
        assert_int_equal(allocations, 0);
        tkgcn_optimizer_release(optimizer);
    }
}

static void no_preset_allocates_in_a_step_of_a_forecast_or_of_training(void **state)
{
    const setting *s = *state;
    assert_non_null(s->model->state.calibration);
    check_forecaster(s->model);
    const float *series = wave_series(1);
    tkgcn_dataset *dataset = create_dataset(series, SERIES_FRAMES);
    for (const tk_preset *preset = tk_presets; preset < tk_presets + TK_PRESET_COUNT; preset++) {
        tkgcn_model *model = create_fitted_preset(preset->name, "", series);
        check_forecaster(model);
        check_training_steps(model, dataset);
        tkgcn_model_release(model);
    }
    tkgcn_dataset_release(dataset);
}

static tkgcn_status create(const setting *s)
{
    tkgcn_model *model = NULL;
    tkgcn_status status = tkgcn_model_create(&one_thread, tkgcn_model_graph(s->model), CHANNELS,
                                             tkgcn_model_config(s->model), &model);
    assert_int_equal(model != NULL, status == TKGCN_OK);
    tkgcn_model_release(model);
    return status;
}

static tkgcn_status save_and_load(const setting *s)
{
    tkgcn_model *model = NULL;
    tkgcn_status saved = tkgcn_model_save(s->model, s->path);
    tkgcn_status status = tkgcn_model_load(&one_thread, s->path, &model);
    assert_int_equal(model != NULL, status == TKGCN_OK);
    assert_true(saved == TKGCN_OK || model); /* a failed save leaves the old file whole */
    tkgcn_model_release(model);
    return saved == TKGCN_OK ? status : saved;
}

static tkgcn_status clone(const setting *s)
{
    tkgcn_forecaster *copy = NULL;
    tkgcn_status status = tkgcn_forecaster_clone(s->forecaster, &copy);
    assert_int_equal(copy != NULL, status == TKGCN_OK);
    tkgcn_forecaster_release(copy);
    return status;
}

static tkgcn_status fit(const setting *s)
{
    return tkgcn_model_fit(s->model, s->dataset, NULL, NULL);
}

static tkgcn_status derive(const setting *s)
{
    tkgcn_model *derived = NULL;
    tkgcn_status status = tkgcn_model_derive(s->model, tkgcn_model_config(s->model), &derived);
    assert_int_equal(derived != NULL, status == TKGCN_OK);
    tkgcn_model_release(derived);
    return status;
}

/* Fails the first allocation, then the second, until the call makes no more. */
static void fail_each_allocation(const setting *s, tkgcn_status (*call)(const setting *s))
{
    size_t length = 0;
    const float *before = copy_weight(s->model, "koopman.matrix", &length);
    float *after = random_floats(length);
    for (size_t number = 1;; number++) {
        tkgcn_error_set_message("");
        allocations = 0, failing = number;
        const tkgcn_status status = call(s);
        failing = 0;
        if (allocations < number) {
            assert_ok(status);
            assert_true(number > 1);
            return;
        }
        assert_fails(status, TKGCN_ERROR_MEMORY, "out of memory");
        assert_ok(tkgcn_model_get_weight(s->model, "koopman.matrix", after, length));
        assert_memory_equal(after, before, length * sizeof *after);
    }
}

static void any_failed_allocation_is_reported_and_undone(void **state)
{
    fail_each_allocation(*state, create);
    fail_each_allocation(*state, save_and_load);
    fail_each_allocation(*state, clone);
    fail_each_allocation(*state, derive);
    fail_each_allocation(*state, fit);
}

/* A search allocates too often to fail every time, so this fails the first allocation on each new path. */
static void fail_each_path(const char *preset, const char *yaml, const tkgcn_dataset *dataset)
{
    tkgcn_model *unbroken = create_preset_model(preset, yaml), *model = create_preset_model(preset, yaml);
    const size_t known = paths.count;
    allocations = 0, paths.recording = true;
    assert_ok(tkgcn_model_fit(unbroken, dataset, NULL, NULL));
    paths.recording = false;
    assert_true(paths.count > 50);
    const tkgcn_config *config = tkgcn_model_config(model);
    for (size_t i = known; i < paths.count; i++) {
        tkgcn_error_set_message("");
        allocations = 0, failing = paths.numbers[i];
        const tkgcn_status status = tkgcn_model_fit(model, dataset, NULL, NULL);
        failing = 0;
        assert_fails(status, TKGCN_ERROR_MEMORY, "out of memory");
        assert_ptr_equal(tkgcn_model_config(model), config);
        assert_false(tkgcn_model_is_trained(model));
    }
    assert_ok(tkgcn_model_fit(model, dataset, NULL, NULL));
    assert_int_equal(hash_weights(model), hash_weights(unbroken));
    tkgcn_model_release(unbroken);
    tkgcn_model_release(model);
}

static void a_search_that_runs_out_of_memory_leaves_the_model_as_it_was(void **state)
{
    static const char *const presets[] = {"tkgcn", "lstm", "var", "replay", "auto"};
    for (size_t i = 0; i < TK_COUNT(presets); i++)
        fail_each_path(presets[i],
                       "{codec.steps: 1, stepper: {steps: 1, noise: 0}, validation: {origins: 1, horizon: 2},"
                       "regression: {order: [2, 3], stride: 1, modes: 4, skip: 0, ridge: 1e-5}}",
                       ((setting *)*state)->dataset);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_preset_allocates_in_a_step_of_a_forecast_or_of_training),
        cmocka_unit_test(any_failed_allocation_is_reported_and_undone),
        cmocka_unit_test(a_search_that_runs_out_of_memory_leaves_the_model_as_it_was),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
