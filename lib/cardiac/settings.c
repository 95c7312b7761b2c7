/* The simulator's keys, with their defaults and ranges. */
#include "cardiac/settings.h"

#include "base/failure.h"
#include "base/float_state.h"
#include "base/memory.h"
#include "format/config_text.h"

#include <tkgcn/simulator.h>

static const tk_setting stimulus_settings[] = {
    {"node", TK_INTEGER, offsetof(tk_stimulus, node), "-1",
     "The node at the centre, from 0; -1 to use `point`.", .low = -1, .high = INT32_MAX},
    {"point", TK_REALS, offsetof(tk_stimulus, point), "[]", "The centre, as [x, y, z].", .low = -1e30,
     .high = 1e30},
    {"radius", TK_REAL, offsetof(tk_stimulus, radius), "12",
     "Nodes within this straight distance get the current. In the mesh's units.", .high = 1e30},
    {"start", TK_REAL, offsetof(tk_stimulus, start), "0", "When the first pulse begins.", .high = 1e12},
    {"duration", TK_REAL, offsetof(tk_stimulus, duration), "1", "How long a pulse lasts.", .low = 1e-6,
     .high = 1e12},
    {"period", TK_REAL, offsetof(tk_stimulus, period), "0",
     "From the start of one pulse to that of the next; 0 for a single pulse.", .high = 1e12},
    {"count", TK_INTEGER, offsetof(tk_stimulus, count), "0", "The number of periodic pulses; 0 for no end.",
     .high = INT32_MAX},
    {"amplitude", TK_REAL, offsetof(tk_stimulus, amplitude), "1", "The current, in voltage per time.",
     .low = -1e3, .high = 1e3},
};

static const tk_schema stimulus_schema = {.name = "stimulus",
                                          .size = sizeof(tk_stimulus),
                                          .settings = stimulus_settings,
                                          .setting_count = TK_COUNT(stimulus_settings)};

static const tk_setting region_settings[] = {
    {"tag", TK_INTEGER, offsetof(tk_region, tag), "0", "The tag of the region's cells.", .low = INT32_MIN,
     .high = INT32_MAX},
    {"conductivity", TK_REAL, offsetof(tk_region, conductivity), "1",
     "Multiplies the diffusion there; 0 makes a scar.", .high = 1e6},
};

static const tk_schema region_schema = {.name = "region",
                                        .size = sizeof(tk_region),
                                        .settings = region_settings,
                                        .setting_count = TK_COUNT(region_settings)};

static const char *const protocols[] = {"none", "1", "2", "3", NULL};

#define FIELD(name) offsetof(tk_simulator_settings, name)

static const tk_setting simulator_settings[] = {
    {"protocol", TK_CHOICE, FIELD(protocol), "none",
     "1 paces the apex; 2 also paces a site near it; 3 starts re-entry on the right ventricle.",
     .choices = protocols},
    {"stimuli", TK_RECORDS, FIELD(stimuli), "[]", "Currents to apply, besides the protocol's.",
     .record = &stimulus_schema},
    {"frames", TK_INTEGER, FIELD(frames), "1500", "The length of a run.", .low = 1, .high = INT32_MAX},
    {"frame_interval", TK_REAL, FIELD(frame_interval), "0.5", "The time from one frame to the next.",
     .low = 1e-3, .high = 1e3},
    {"time_step", TK_REAL, FIELD(time_step), "0",
     "Euler's step, shortened if need be to divide a frame; 0 chooses a stable one.", .high = 1e3},
    {"smallest_time_step", TK_REAL, FIELD(smallest_time_step), "5e-5",
     "A shorter step is refused, since it mostly means that the mesh is in other units.", .low = 1e-7,
     .high = 1},
    {"tissue.diffusion", TK_REAL, FIELD(diffusion), "10",
     "D, along the fibres, in squared mesh units per time. The default suits millimetres.", .high = 1e30},
    {"tissue.cross_fibre_ratio", TK_REAL, FIELD(cross_fibre_ratio), "0.25",
     "The diffusion across fibres over that along them, in cells that have a fibre.", .high = 1},
    {"tissue.a", TK_REAL, FIELD(a), "0.15", "The threshold of excitation.", .high = 0.5},
    {"tissue.k", TK_REAL, FIELD(k), "8", "The rate of excitation.", .high = 1e3},
    {"tissue.e0", TK_REAL, FIELD(e0), "0.002", "The lowest rate of recovery.", .high = 1e3},
    {"tissue.mu1", TK_REAL, FIELD(mu1), "0.2", "How much recovery speeds itself up.", .high = 1e3},
    {"tissue.mu2", TK_REAL, FIELD(mu2), "0.3", "How little the voltage slows recovery down.", .low = 1e-3,
     .high = 1e3},
    {"regions", TK_RECORDS, FIELD(regions), "[]",
     "Conductivities by region tag; a tag that is left out has 1.", .record = &region_schema},
    {"pacing.apex", TK_INTEGER, FIELD(apex), "-1",
     "The node that a protocol takes for the apex; -1 finds it.", .low = -1, .high = INT32_MAX},
    {"pacing.second_site", TK_INTEGER, FIELD(second_site), "-1",
     "The node of the second stimulus of protocols 2 and 3; -1 finds it.", .low = -1, .high = INT32_MAX},
    {"pacing.reentry_time", TK_REAL, FIELD(reentry_time), "750",
     "Protocol 3 tries second stimuli until re-entry outlasts this time; 0 takes the first, untried.",
     .high = 1e6},
};

const tk_schema tk_simulator_schema = {.name = "simulator",
                                       .size = sizeof(tk_simulator_settings),
                                       .settings = simulator_settings,
                                       .setting_count = TK_COUNT(simulator_settings)};

tkgcn_status tkgcn_simulator_config_create(tkgcn_config **config)
{
    TK_FLOAT_SCOPE;
    TK_REQUIRE(config);
    *config = NULL;
    return tk_config_create(&tk_simulator_schema, config);
}

tkgcn_status tk_simulator_settings_export(const tk_simulator_settings *settings, tkgcn_config **config)
{
    tk_text text = {0};
    tk_write_values(&text, &tk_simulator_schema, settings, NULL);
    TK_SCOPED_ARENA(scratch);
    text = (tk_text){tk_arena_allocate(&scratch, text.length + 1, 1), text.length + 1, 0};
    if (scratch.failed)
        return TKGCN_ERROR_MEMORY;
    tk_write_values(&text, &tk_simulator_schema, settings, NULL);
    TK_TRY(tk_config_create(&tk_simulator_schema, config));
    tkgcn_status status = tkgcn_config_read_yaml(*config, text.data, text.length);
    if (status != TKGCN_OK) {
        tkgcn_config_release(*config);
        *config = NULL;
    }
    return status;
}
