// Continues a series file with a saved model, from C++: handles in smart pointers, failures as exceptions.
// Usage: forecast_file MODEL SERIES FORECAST
#include <iostream>
#include <memory>
#include <stdexcept>
#include <vector>

#include <tkgcn/io.h>
#include <tkgcn/tkgcn.h>

static void check(tkgcn_status status)
{
    if (status != TKGCN_OK)
        throw std::runtime_error(tkgcn_error_message());
}

// Calls a function whose last argument receives a handle, and owns that handle.
template <typename Handle, typename Create, typename... Arguments>
static auto own(void (*release)(Handle *), Create create, Arguments... arguments)
{
    Handle *handle = nullptr;
    check(create(arguments..., &handle));
    return std::unique_ptr<Handle, decltype(release)>(handle, release);
}

static void forecast(const char *model_path, const char *series_path, const char *forecast_path)
{
    auto model = own(tkgcn_model_release, tkgcn_model_load, nullptr, model_path);
    auto series = own(tkgcn_series_release, tkgcn_series_open, series_path);
    auto forecaster = own(tkgcn_forecaster_release, tkgcn_forecaster_create, nullptr, model.get());

    const size_t horizon = 100;
    const size_t shape[] = {horizon, tkgcn_model_node_count(model.get()),
                            tkgcn_model_channel_count(model.get())};
    if (tkgcn_series_node_count(series.get()) != shape[1] ||
        tkgcn_series_channel_count(series.get()) != shape[2])
        throw std::runtime_error("the series and the model differ in their nodes or channels");

    std::vector<float> frames(tkgcn_series_frame_count(series.get()) * shape[1] * shape[2]);
    check(tkgcn_series_read(series.get(), 0, frames.data(), frames.size()));
    check(tkgcn_forecaster_observe(forecaster.get(), frames.data(), frames.size()));

    frames.resize(horizon * shape[1] * shape[2]);
    check(tkgcn_forecaster_step(forecaster.get(), frames.data(), frames.size()));
    check(tkgcn_series_write(forecast_path, frames.data(), frames.size(), shape,
                             tkgcn_series_rank(series.get())));
}

int main(int argc, char **argv)
{
    if (argc != 4) {
        std::cerr << "usage: forecast_file MODEL SERIES FORECAST\n";
        return 2;
    }
    try {
        forecast(argv[1], argv[2], argv[3]);
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
