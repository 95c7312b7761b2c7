/* When the library allocates, and what it does when that fails. The linker sends its calls through here. */
#include "support/models.h"

#include <errno.h>

static size_t allocations, failing; /* allocation number `failing`, counted from 1, fails */

int real_memalign(void **memory, size_t alignment, size_t size) __asm__("__real_posix_memalign");
int counted_memalign(void **memory, size_t alignment, size_t size) __asm__("__wrap_posix_memalign");

int counted_memalign(void **memory, size_t alignment, size_t size)
{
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
    s->model = create_fitted_model(
        &one_thread, "{codec.steps: 1, stepper.steps: 1, transformer.norm: pre, validation.interval: 1}");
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

static void a_forecaster_allocates_nothing_once_created(void **state)
{
    const setting *s = *state;
    tkgcn_forecaster *forecaster = NULL;
    const size_t length = (size_t)FRAMES * FRAME, size = tkgcn_forecaster_snapshot_size(s->forecaster);
    float *frames = random_floats(length);
    void *snapshot = guarded_memory(size);
    allocations = 0;
    assert_ok(tkgcn_forecaster_create(NULL, s->model, &forecaster));
    assert_true(allocations > 0);
    allocations = 0;
    assert_ok(tkgcn_forecaster_observe(forecaster, frames, length));
    assert_ok(tkgcn_forecaster_snapshot(forecaster, snapshot, size));
    assert_ok(tkgcn_forecaster_step(forecaster, frames, length));
    assert_ok(tkgcn_forecaster_advance(forecaster, FRAMES));
    assert_ok(tkgcn_forecaster_decode(forecaster, &(int32_t){3}, 1, frames, CHANNELS));
    assert_ok(tkgcn_forecaster_correct(forecaster, frames, FRAME));
    assert_ok(tkgcn_forecaster_observe_scored(forecaster, frames, FRAME, NULL, 0, &(double){0}));
    assert_ok(tkgcn_model_get_margins(s->model, 0.9, 0, frames, FRAME));
    assert_ok(tkgcn_forecaster_reset(forecaster));
    assert_ok(tkgcn_forecaster_restore(forecaster, snapshot, size));
    assert_int_equal(allocations, 0);
    tkgcn_forecaster_release(forecaster);
}

static void a_training_step_allocates_nothing(void **state)
{
    const setting *s = *state;
    for (size_t stage = 0; tkgcn_model_stage_name(s->model, stage); stage++) {
        tkgcn_optimizer *optimizer = NULL;
        assert_ok(tkgcn_optimizer_create(s->model, s->dataset, stage, &optimizer));
        allocations = 0;
        assert_ok(tkgcn_optimizer_backward(optimizer, NULL, 0, NULL));
        assert_ok(tkgcn_optimizer_step(optimizer));
        assert_int_equal(allocations, 0);
        tkgcn_optimizer_release(optimizer);
    }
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
    fail_each_allocation(*state, fit);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forecaster_allocates_nothing_once_created),
        cmocka_unit_test(a_training_step_allocates_nothing),
        cmocka_unit_test(any_failed_allocation_is_reported_and_undone),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
