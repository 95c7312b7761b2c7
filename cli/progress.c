/* Progress on stderr: a bar on a terminal, sparse plain lines anywhere else. */
#include "progress.h"

#include <inttypes.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 20,
    USUAL_COLUMNS = 80,
    LINE_SIZE = 160,
};

/* Seconds between updates. Plain lines thin out as a stage goes on, so that a long run leaves a short log. */
static const double bar_interval = 0.1, least_line_interval = 5, most_line_interval = 300;

static struct {
    const char *stage;
    int64_t first_step, step;
    double start, shown; /* the times of the stage's first report and of the latest update */
    bool terminal, bar_is_open;
} state;

double seconds_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool is_terminal(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void progress_end_line(void)
{
    if (state.bar_is_open)
        fputc('\n', stderr);
    state.bar_is_open = false;
}

/* Such as "120/2000  loss 1.20e-03  0:41 left". */
static void describe(char text[LINE_SIZE], int64_t step_count, double loss)
{
    char loss_text[32] = "";
    if (!isnan(loss))
        snprintf(loss_text, sizeof loss_text, "  loss %.2e", loss);
    bool done = state.step >= step_count;
    double seconds = state.shown - state.start;
    if (!done)
        seconds *= (double)(step_count - state.step) / (double)(state.step - state.first_step);
    int64_t whole = (int64_t)fmin(round(seconds), INT32_MAX);
    snprintf(text, LINE_SIZE, "%" PRId64 "/%" PRId64 "%s  %s%" PRId64 ":%02d%s", state.step, step_count,
             loss_text, done ? "in " : "", whole / 60, (int)(whole % 60), done ? "" : " left");
}

/* A line that wrapped could not be drawn over, so it is cut to the terminal's width. */
static void draw_bar(double fraction, const char *details)
{
    char bar[BAR_WIDTH + 1] = "", line[2 * LINE_SIZE];
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= fraction * BAR_WIDTH ? '#' : '-';
    struct winsize window = {0};
    int columns =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col ? window.ws_col : USUAL_COLUMNS;
    snprintf(line, sizeof line, "%-8s [%s] %s", state.stage, bar, details);
    fprintf(stderr, "\r%.*s\033[K", columns - 1, line);
    state.bar_is_open = true;
}

void progress_show(const char *stage, int64_t step, int64_t step_count, double loss)
{
    double time = seconds_now();
    if (!state.stage || strcmp(stage, state.stage) != 0 || step <= state.step) {
        progress_end_line();
        state.stage = stage;
        state.first_step = step;
        state.start = state.shown = time;
        state.terminal = is_terminal();
    }
    state.step = step;
    double line_interval = fmin(fmax((time - state.start) / 4, least_line_interval), most_line_interval);
    if (step < step_count && time - state.shown < (state.terminal ? bar_interval : line_interval))
        return;
    state.shown = time;
    char details[LINE_SIZE];
    describe(details, step_count, loss);
    if (state.terminal)
        draw_bar((double)step / (double)step_count, details);
    else
        fprintf(stderr, "%s %s\n", stage, details);
    if (step >= step_count)
        progress_end_line();
}
