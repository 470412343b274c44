// gamma_atlas._core. Its stub, _core.pyi, says what each name is for.

#include "core/experiments/common/result_file.h"
#include "core/io/version.h"
#include "core/library/library.h"
#include "core/library/standing.h"
#include "core/library/standing_json.h"
#include "core/outputs/guard.h"
#include "core/profile/field.h"
#include "core/profile/live_run.h"
#include "core/profile/loss_check.h"
#include "core/profile/output.h"
#include "core/profile/profile_file.h"
#include "core/profile/wording.h"
#include "core/source/model_source.h"
#include "core/tokenizer/text_format.h"
#include "python/binding/arguments.h"
#include "python/binding/runs.h"

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace ga::python {
namespace {

namespace nb = nanobind;
using Path = std::filesystem::path;
using Unlocked = nb::call_guard<nb::gil_scoped_release>;
using Floats = nb::ndarray<float, nb::ndim<2>, nb::c_contig, nb::device::cpu>;

Audience audienceOf(bool keepTokens)
{
    return keepTokens ? Audience::Owner : Audience::Anyone;
}

std::span<const float> spanOf(const Floats& values)
{
    return {values.data(), values.size()};
}

Matrix matrixOf(const Floats& values)
{
    return {values.data(), static_cast<int>(values.shape(0)), static_cast<int>(values.shape(1))};
}

void bindErrors(nb::module_& module)
{
    const nb::exception<Error> type(module, "Error");
    nb::register_exception_translator(
        [](const std::exception_ptr& thrown, void* payload) {
            try {
                std::rethrow_exception(thrown);
            } catch (const Error& error) {
                PyErr_SetString(static_cast<PyObject*>(payload), messageOf(error).c_str());
            }
        },
        type.ptr());
}

void bindProfiles(nb::module_& module)
{
    nb::class_<Analysed>(module, "Profile")
        .def("json",
             [](const Analysed& own) {
                 json::object result = profileJson(*own.profile, own.analysis);
                 result["standing"] = standingJson(standingOf(*own.profile));
                 return toJsonText(result);
             })
        .def("answer", [](const Analysed& own) { return answerOf(*own.profile, own.analysis); })
        .def("standing", [](const Analysed& own) { return standingOf(*own.profile).sentence; })
        .def(
            "refit",
            [](const Analysed& own, const std::string& arguments) {
                return analysed(own.profile, arguments);
            },
            Unlocked())
        .def("pairs",
             [](const Analysed& own, std::size_t place) {
                 const std::vector<float>& pairs = own.profile->layers.at(place).pairs;
                 return nb::bytes(pairs.data(), pairs.size() * sizeof(float));
             })
        .def("shown",
             [](const Analysed& own) {
                 std::vector<std::pair<double, bool>> cells;
                 for (const FieldCell& cell : fieldOf(own.analysis, Measure::Gamma).cells)
                     cells.emplace_back(cell.shown(), cell.poor());
                 return cells;
             })
        .def("add", [](const Analysed& own) { return addToLibrary(*own.profile); })
        .def("save", [](const Analysed& own, const Path& path, bool keepTokens) {
            checkOutputs({{path}});
            Profile profile = *own.profile;
            if (const Range range = own.analysis.pairs.fit.range;
                range != fitRangeOf(profile) && own.analysis.pairs.fit.valid())
                profile.fitRange = range;
            saveProfile(profile, path, audienceOf(keepTokens));
        });
    module.def("profile", runProfile, Unlocked());
    module.def(
        "load_profile",
        [](const Path& path) { return analysed(std::make_shared<const Profile>(loadProfile(path))); },
        Unlocked());
}

void bindExperiments(nb::module_& module)
{
    nb::class_<ExperimentResult>(module, "Result")
        .def("json", [](const ExperimentResult& own) { return toJsonText(savedJson(own, Audience::Anyone)); })
        .def("answer", [](const ExperimentResult& own) { return own.experiment().answer(own); })
        .def("details", [](const ExperimentResult& own) { return own.experiment().details(own); })
        .def("tables",
             [](const ExperimentResult& own) {
                 json::array tables;
                 for (const auto& [name, columns, rows] : own.experiment().tables(own)) {
                     json::array lines;
                     for (const std::vector<ResultCell>& row : rows) {
                         json::array& line = lines.emplace_back(json::array()).get_array();
                         for (const ResultCell& cell : row)
                             line.emplace_back(cell.text);
                     }
                     tables.emplace_back(
                         json::array{name, json::array(columns.begin(), columns.end()), lines});
                 }
                 return toJsonText(tables);
             })
        .def("add", [](const ExperimentResult& own) { return addExperiment(own, libraryFolder()); })
        .def("save", [](const ExperimentResult& own, const Path& path, bool keepTokens) {
            checkOutputs({{path}});
            checkExperimentName(path);
            saveExperiment(own, path, audienceOf(keepTokens));
        });
    module.def("experiment", runExperiment, Unlocked());
    module.def("experiment_help", helpOf);
    module.def("load_result", loadExperiment);
    module.def("is_result", isExperimentFile);
}

void startLiveRun(LiveRun* place, const std::string& arguments, std::vector<std::int32_t> ids, int length)
{
    Arguments given("measure", arguments);
    ProfileRequest method;
    given.fillMethod(method);
    LiveModel model{given.take("name").text(),         given.take("fingerprint").text(),
                    given.take("type").text(),         given.take("config").text(),
                    given.take("precision").text(),    given.take("parameters").raw().as_int64(),
                    given.take("vocabulary").integer()};
    for (const JsonView& id : given.take("special_ids").items())
        model.specialIds.push_back(id.integer());
    if (const JsonView tokenizer = given.take("tokenizer"))
        model.tokenizer = textFormatOf(ModelReference{tokenizer.text()}, {}).tokenizer;
    new (place) LiveRun(std::move(model), std::move(ids), length, method.sinks);
}

void attend(LiveRun& run, int sequence, int place, const Floats& queries, const Floats& keys,
            const Floats& values, const Floats& output, int heads, float scale, float cap, bool encoder,
            int window, bool chunked, const Floats& keyBias, const Floats& offsetBias,
            const Floats& sinkLogits)
{
    run.attend(sequence, place,
               {.queries = matrixOf(queries),
                .keys = matrixOf(keys),
                .values = matrixOf(values),
                .output = output.size() > 0 ? matrixOf(output) : Matrix(),
                .heads = heads,
                .encoder = encoder,
                .scale = scale,
                .cap = cap,
                .window = window,
                .keyBias = spanOf(keyBias),
                .chunked = chunked,
                .offsetBias = spanOf(offsetBias),
                .sinkLogits = spanOf(sinkLogits)});
}

void bindLiveRuns(nb::module_& module)
{
    nb::class_<LiveRun>(module, "LiveRun")
        .def("__init__", startLiveRun)
        .def("attend", attend, Unlocked())
        .def("end_sequence", &LiveRun::endSequence)
        .def("repeats",
             [](LiveRun& run) {
                 const Input input = run.repeats();
                 return std::pair(input.ids, input.length);
             })
        .def("finish", [](LiveRun& run, double nats, int tokens) {
            return analysed(std::make_shared<const Profile>(
                run.finish(tokens > 0 ? std::optional(LossCheck{nats, tokens}) : std::nullopt)));
        });
    module.def("loss_positions", [](int length) {
        std::vector<int> positions;
        for (const LogitRequest& request : lossRequests(std::vector<std::int32_t>(length)))
            positions.push_back(request.position);
        return positions;
    });
}

} // namespace
} // namespace ga::python

NB_MODULE(_core, module) // NOLINT
{
    using namespace ga::python;
    nb::set_leak_warnings(false);
    module.attr("version") = std::string(ga::programVersion());
    nb::class_<Watch>(module, "Watch")
        .def(nb::init())
        .def("stop", &Watch::stop)
        .def("progress", &Watch::progress);
    bindErrors(module);
    bindProfiles(module);
    bindExperiments(module);
    bindLiveRuns(module);
}
