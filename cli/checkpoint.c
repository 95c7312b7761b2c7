/* Saves unfinished models under a name of their own, so that --out only ever gets a finished one. */
#include "checkpoint.h"

#include "progress.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LINE_SIZE = 1024,
    PATIENCE = 2, /* ticks of a clock in seconds */
};

static volatile sig_atomic_t stop_requested;

outcome checkpoint_find(checkpoint *keeper, const arguments *given)
{
    const char *out = given->text[OPTION_OUT];
    struct stat about;
    keeper->interval = (double)given->checkpoint_seconds;
    if (stat(out, &about) != 0 || S_ISREG(about.st_mode)) {
        snprintf(keeper->path, PATH_MAX, "%s.checkpoint", out);
        if (snprintf(keeper->record, PATH_MAX, "%s.checkpoint.job", out) >= PATH_MAX)
            return FAIL(FAILURE, "--out is too long a path to keep a checkpoint beside it");
        keeper->exists = access(keeper->path, F_OK) == 0;
    }
    if (keeper->exists && !given->text[OPTION_RESUME])
        return FAIL(FAILURE,
                    "%s holds an unfinished run; add --resume to go on with it, or delete it to start again",
                    keeper->path);
    if (!keeper->exists && given->text[OPTION_RESUME])
        return FAIL(FAILURE, "there is no %s.checkpoint to resume; leave out --resume to start again", out);
    return SUCCESS;
}

outcome checkpoint_claim(checkpoint *keeper, const char *job)
{
    keeper->job = job;
    if (!keeper->exists)
        return SUCCESS;
    FILE *file = fopen(keeper->record, "r");
    if (!file)
        return FAIL(FAILURE, "cannot read %s, which says how the run began: %s", keeper->record,
                    strerror(errno));
    char line[LINE_SIZE] = "";
    while (*job && fgets(line, sizeof line, file) && *line && strncmp(line, job, strlen(line)) == 0)
        job += strlen(line);
    fclose(file);
    if (*job)
        return FAIL(
            FAILURE,
            "%s began with '%.*s', but this command has '%.*s'; --resume needs the same frames and settings",
            keeper->path, (int)strcspn(line, "\n"), line, (int)strcspn(job, "\n"), job);
    return SUCCESS;
}

static outcome write_record(const checkpoint *keeper)
{
    FILE *file = fopen(keeper->record, "w");
    bool written = file && fputs(keeper->job, file) >= 0 && fflush(file) == 0 && fsync(fileno(file)) == 0;
    const int cause = errno;
    if (file)
        fclose(file);
    return written ? SUCCESS : FAIL(FAILURE, "cannot write %s: %s", keeper->record, strerror(cause));
}

/* The record comes first and never changes, so a checkpoint always has a whole one. */
static outcome save(checkpoint *keeper)
{
    if (!keeper->exists)
        TRY(write_record(keeper));
    CHECK(tkgcn_model_save(keeper->model, keeper->path));
    keeper->exists = true;
    return SUCCESS;
}

static int32_t after_step(void *user, const char *stage, int64_t step, int64_t step_count, double loss)
{
    checkpoint *keeper = user;
    progress_show(stage, step, step_count, loss);
    if (*keeper->path && keeper->interval > 0 && seconds_now() >= keeper->due) {
        if (save(keeper) != SUCCESS)
            complain("warning: training goes on without this checkpoint");
        keeper->due = seconds_now() + keeper->interval;
    }
    return stop_requested;
}

/* A later signal ends the program at once. A prompt one does not, as `timeout` sends its own twice. */
static void request_stop(int number)
{
    static volatile time_t first;
    const time_t now = time(NULL);
    if (!stop_requested)
        first = now;
    stop_requested = 1;
    if (now - first >= PATIENCE) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* A signal that the parent ignores, as nohup and background jobs do, stays ignored. */
static void catch_signal(int number)
{
    struct sigaction before, action = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    if (sigaction(number, NULL, &before) == 0 && before.sa_handler != SIG_IGN)
        sigaction(number, &action, NULL);
}

outcome fit_with_checkpoints(checkpoint *keeper, tkgcn_model *model, const tkgcn_dataset *dataset)
{
    keeper->model = model;
    keeper->due = seconds_now() + keeper->interval;
    catch_signal(SIGINT);
    catch_signal(SIGTERM);
    catch_signal(SIGHUP);
    const tkgcn_status status = tkgcn_model_fit(model, dataset, after_step, keeper);
    progress_end_line();
    if (status == TKGCN_OK)
        return SUCCESS;
    complain("%s", tkgcn_error_message());
    if (status == TKGCN_CANCELLED && *keeper->path && save(keeper) == SUCCESS)
        complain("%s keeps the work so far; run the same command with --resume to go on", keeper->path);
    else if (keeper->exists)
        complain("%s keeps the latest checkpoint", keeper->path);
    return FAILURE;
}

void checkpoint_remove(const checkpoint *keeper)
{
    if (keeper->exists && unlink(keeper->path) == 0)
        unlink(keeper->record);
}
