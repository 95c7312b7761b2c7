/* Chooses and reads the frames on which methods are scored. */
#include "trial.h"

#include "frames.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_HORIZON = 300 };

/* Settles the observed frames and the horizon, of which the series must hold the truth. */
static outcome choose_frames(trial *test, const tkgcn_series *series, const arguments *given, size_t horizon)
{
    const char *path = given->text[OPTION_SERIES];
    size_t frame_count = tkgcn_series_frame_count(series);
    frame_range observed = given->frames;
    TRY(resolve_range(series, path, &observed));
    size_t rest = frame_count - observed.end;
    if (horizon == 0)
        horizon = rest > 0 && rest < USUAL_HORIZON ? rest : USUAL_HORIZON;
    if (given->frames.end == 0) {
        if (horizon >= frame_count - observed.first)
            return FAIL(FAILURE,
                        "%s has %zu frames from frame %zu on, too few to observe some and score %zu; "
                        "give a smaller --horizon",
                        path, frame_count - observed.first, observed.first, horizon);
        observed.end = frame_count - horizon;
    } else if (horizon > rest) {
        return FAIL(FAILURE,
                    "cannot score frames %zu:%zu, as %s has %zu; --frames names the observed frames, "
                    "which the scored ones follow",
                    observed.end, observed.end + horizon, path, frame_count);
    }
    test->observed = observed;
    test->horizon = horizon;
    test->part_count = horizon < MOST_PARTS ? horizon : MOST_PARTS;
    return SUCCESS;
}

static outcome choose_origins(trial *test, size_t frame_count, size_t wanted)
{
    const size_t room = frame_count - test->horizon - test->observed.end + 1;
    test->origin_count = wanted == ALL ? room : wanted ? wanted : 1;
    if (test->origin_count > room)
        return FAIL(FAILURE,
                    "--origins is %zu, but frames %zu:%zu have room for %zu with a horizon of %zu; "
                    "give a smaller --horizon, or end --frames earlier",
                    wanted, test->observed.end, frame_count, room, test->horizon);
    test->last_origin = test->observed.end + (test->origin_count > 1 ? room - 1 : 0);
    return SUCCESS;
}

static outcome choose_channels(trial *test, const arguments *given)
{
    if (given->channel >= test->channel_count)
        return FAIL(FAILURE, "--channel is %zu, but the last channel of %s is %zu", given->channel,
                    given->text[OPTION_SERIES], test->channel_count - 1);
    test->first_channel = given->channel;
    test->scored_channels = given->text[OPTION_CHANNEL] ? 1 : test->channel_count;
    return SUCCESS;
}

size_t trial_origin(const trial *test, size_t index)
{
    const size_t first = test->observed.end;
    return index ? first + index * (test->last_origin - first) / (test->origin_count - 1) : first;
}

frame_range trial_part(const trial *test, size_t part)
{
    if (part == test->part_count)
        return (frame_range){0, test->horizon};
    return (frame_range){part * test->horizon / test->part_count,
                         (part + 1) * test->horizon / test->part_count};
}

void trial_keep_scored(const trial *test, float *frames, size_t count)
{
    if (test->scored_channels < test->channel_count)
        for (size_t i = 0; i < count * test->node_count; i++)
            frames[i] = frames[i * test->channel_count + test->first_channel];
}

/* Action potentials rise much faster than they fall, and spend a good part of the time at rest. */
static bool looks_cardiac(const trial *test, size_t length)
{
    const double least_skew = 0.5, resting_band = 0.1, least_resting_share = 0.05;
    double cubes = 0, magnitudes = 0, resting = 0, count = 0;
    for (size_t i = test->node_count; i < length; i++) {
        const double change = (double)test->truth[i] - test->truth[i - test->node_count];
        if (isnan(change))
            continue;
        cubes += change * change * change;
        magnitudes += fabs(change * change * change);
        resting += fabs(test->truth[i] - test->rest) < resting_band * (test->peak - test->rest);
        count++;
    }
    return cubes > least_skew * magnitudes && resting > least_resting_share * count;
}

static outcome choose_cardiac(trial *test, const arguments *given, size_t length)
{
    const char *wish = given->text[OPTION_CARDIAC];
    const bool wanted = wish && strcmp(wish, "yes") == 0;
    if (wanted && test->scored_channels > 1)
        return FAIL(FAILURE, "%s has %zu channels, so --cardiac needs the --channel of the voltage",
                    given->text[OPTION_SERIES], test->channel_count);
    if (wanted)
        CHECK(tkgcn_beat_levels(test->truth, length, test->node_count, &test->rest, &test->peak));
    test->cardiac = wanted || (!wish && test->scored_channels == 1 &&
                               tkgcn_beat_levels(test->truth, length, test->node_count, &test->rest,
                                                 &test->peak) == TKGCN_OK &&
                               looks_cardiac(test, length));
    return SUCCESS;
}

outcome trial_load(trial *test, const tkgcn_series *series, const arguments *given, size_t horizon,
                   double time_step)
{
    const char *path = given->text[OPTION_SERIES];
    test->node_count = tkgcn_series_node_count(series);
    test->channel_count = tkgcn_series_channel_count(series);
    test->time_step = time_step;
    TRY(choose_frames(test, series, given, horizon));
    TRY(choose_origins(test, tkgcn_series_frame_count(series), given->origins));
    TRY(choose_channels(test, given));

    const frame_range scored = {test->observed.end, test->last_origin + test->horizon};
    const size_t length = (scored.end - scored.first) * test->node_count * test->scored_channels;
    TRY(read_masked_frames(series, given->runs, scored, &test->truth));
    trial_keep_scored(test, test->truth, scored.end - scored.first);
    for (size_t i = 0; i < length; i++)
        test->missing += isnan(test->truth[i]) != 0;
    if (test->missing == length)
        return FAIL(FAILURE, "%s: every value to score in frames %zu:%zu is NaN", path, scored.first,
                    scored.end);
    TRY(recording_load(&test->record, series, given->runs,
                       (frame_range){test->observed.first, test->last_origin}, scored.end));
    TRY(recording_load_observations(&test->record, given, scored));
    return choose_cardiac(test, given, length);
}

void trial_free(trial *test)
{
    recording_free(&test->record);
    free(test->truth);
}
