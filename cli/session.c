/* Creates and frees what commands have in common: the context, the mesh and the settings. */
#include "session.h"

#include "files.h"

#include <stdlib.h>
#include <string.h>

outcome session_start(session *work, const arguments *given)
{
    CHECK(tkgcn_context_create(&work->context));
    CHECK(tkgcn_context_set_threads(work->context, (int32_t)given->threads));
    return SUCCESS;
}

void session_end(session *work)
{
    evaluation_free(&work->scores);
    free(work->text);
    free(work->numbers);
    free(work->forecast);
    free(work->errors);
    free(work->frames);
    free(work->states);
    free(work->stimuli);
    free(work->margins);
    free(work->bounds);
    tkgcn_writer_release(work->writer);
    recording_free(&work->record);
    tkgcn_spectrum_release(work->spectrum);
    tkgcn_forecaster_release(work->forecaster);
    tkgcn_model_release(work->other_model);
    tkgcn_model_release(work->model);
    tkgcn_dataset_release(work->dataset);
    tkgcn_dataset_release(work->undriven_dataset);
    tkgcn_simulator_release(work->simulator);
    tkgcn_series_release(work->saved_forecast);
    tkgcn_series_release(work->series);
    tkgcn_graph_release(work->graph);
    tkgcn_mesh_release(work->mesh);
    tkgcn_config_release(work->config);
    tkgcn_context_release(work->context);
}

bool is_builtin_mesh(const char *name)
{
    return strcmp(name, "builtin") == 0;
}

outcome load_mesh(session *work, const arguments *given, const char *name)
{
    if (is_builtin_mesh(name)) {
        if (given->text[OPTION_COORDINATES])
            return FAIL(MISUSE, "--coordinates is for a network in CSV, not for the built-in mesh");
        CHECK(tkgcn_graph_create_ventricles(&work->graph));
        return SUCCESS;
    }
    TRY(read_mesh(work, given, name));
    if (tkgcn_mesh_create_graph(work->mesh, &work->graph) != TKGCN_OK)
        return FAIL(FAILURE, "%s: %s", name, tkgcn_error_message());
    return SUCCESS;
}

outcome load_model(const session *work, const char *path, tkgcn_model **model)
{
    if (tkgcn_file_kind_of(path) != TKGCN_FILE_UNKNOWN)
        return FAIL(MISUSE, "%s has the name of a mesh or a series, but MODEL is a file that train wrote",
                    path);
    CHECK(tkgcn_model_load(work->context, path, model));
    return SUCCESS;
}

outcome reserve_text(session *work, size_t length)
{
    free(work->text);
    work->text = calloc(length + 1, 1);
    return work->text ? SUCCESS : FAIL(FAILURE, "out of memory");
}

static outcome set_key(session *work, const char *key, const char *value)
{
    tkgcn_status status = tkgcn_config_set(work->config, key, value);
    if (status != TKGCN_OK)
        return FAIL(status == TKGCN_ERROR_CONFIG ? MISUSE : FAILURE, "%s", tkgcn_error_message());
    return SUCCESS;
}

static outcome assign(session *work, const char *assignment)
{
    const char *equals = strchr(assignment, '=');
    if (!equals)
        return FAIL(MISUSE, "--set needs KEY=VALUE, but got '%s'", assignment);
    size_t length = (size_t)(equals - assignment);
    while (length > 0 && assignment[length - 1] == ' ')
        length--;
    TRY(reserve_text(work, length));
    return set_key(work, memcpy(work->text, assignment, length), equals + 1);
}

outcome apply_settings(session *work, const arguments *given)
{
    static const option_id keyed[] = {OPTION_PROTOCOL, OPTION_PRESET, OPTION_SEED};
    if (given->text[OPTION_CONFIG])
        CHECK(tkgcn_config_read_file(work->config, given->text[OPTION_CONFIG]));
    for (size_t i = 0; i < sizeof keyed / sizeof *keyed; i++)
        if (given->text[keyed[i]])
            TRY(set_key(work, option_name(keyed[i]), given->text[keyed[i]]));
    for (size_t i = 0; i < given->assignment_count; i++)
        TRY(assign(work, given->assignments[i]));
    return SUCCESS;
}

outcome load_config_text(session *work, const tkgcn_config *config, const char *key)
{
    size_t length = 0;
    CHECK(tkgcn_config_get(config, key, NULL, 0, &length));
    TRY(reserve_text(work, length));
    CHECK(tkgcn_config_get(config, key, work->text, length + 1, NULL));
    return SUCCESS;
}
