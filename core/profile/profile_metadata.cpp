#include "core/profile/profile_metadata.h"

#include "core/base/limits.h"
#include "core/profile/profile_file.h"
#include "core/profile/sinks.h"

#include <QString>

#include <algorithm>
#include <array>

namespace ga {
namespace {

constexpr int shortestSequence = 4;
// The stored names, in the order of their enums.
constexpr std::array<std::string_view, 6> positions{"rotary",   "alibi", "learned",
                                                    "relative", "none",  "unknown"};
constexpr std::array<std::string_view, 3> inputKinds{"text", "random", "token-ids"};
constexpr std::array<std::string_view, 4> mixers{"attention", "recurrence", "convolution", "none"};

template <typename Enum>
Enum choiceOf(const JsonView& view, std::span<const std::string_view> names)
{
    const auto found = std::ranges::find(names, view.text());
    if (found == names.end())
        view.reject("has a value that this version does not know");
    return static_cast<Enum>(found - names.begin());
}

double positive(const JsonView& view)
{
    if (view.finite() <= 0)
        view.reject("must be above 0");
    return view.finite();
}

json::array layerKindsJson(const ModelFacts& model)
{
    json::array layers;
    for (const LayerFacts& layer : model.layerFacts) {
        json::object own{{"mixer", mixers[static_cast<int>(layer.mixer)]},
                         {"heads", layer.heads},
                         {"kv_heads", layer.kvHeads},
                         {"head_size", layer.headSize}};
        if (layer.valueSize > 0)
            own["value_size"] = layer.valueSize;
        if (layer.latentSize > 0)
            own["latent_size"] = layer.latentSize;
        if (layer.keysFrom >= 0)
            own["keys_from"] = layer.keysFrom;
        if (layer.chunked)
            own["chunked"] = true;
        if (layer.learnedSink)
            own["learned_sink"] = true;
        layers.emplace_back(std::move(own));
    }
    return layers;
}

std::vector<LayerFacts> layersFrom(const JsonView& list, const ModelFacts& model)
{
    if (std::ssize(list.array()) != model.layers)
        list.reject("must have one entry for each layer");
    std::vector<LayerFacts> layers;
    for (const JsonView& view : list.items()) {
        const auto mixer = choiceOf<Mixer>(view["mixer"], mixers);
        const bool attends = mixer == Mixer::Attention;
        const auto sizeOf = [&](const char* key, int most) {
            return view[key] ? view[key].integer(1, most) : 0;
        };
        const JsonView source = view["keys_from"];
        const int keysFrom = source ? source.integer(0, static_cast<int>(layers.size()) - 1) : -1;
        if (source && layers[keysFrom].kvHeads == 0)
            source.reject("must be a layer with keys of its own");
        layers.push_back(
            {mixer, view["heads"].integer(attends ? 1 : 0, attends ? model.heads : 0),
             view["kv_heads"].integer(0, limits::heads), view["head_size"].integer(0, limits::headSize),
             sizeOf("value_size", limits::headSize), sizeOf("latent_size", 2 * limits::hiddenSize), keysFrom,
             view["chunked"].flagOr(false), view["learned_sink"].flagOr(false)});
    }
    if (std::ranges::count(layers, model.heads, &LayerFacts::heads) == 0)
        list.reject("must have a layer with as many heads as the model states");
    return layers;
}

json::object modelJson(const ModelIdentity& identity, const ModelFacts& model)
{
    json::array windows;
    for (const LayerFacts& layer : model.layerFacts)
        windows.emplace_back(layer.window);
    return {{"name", identity.name},
            {"source", identity.source},
            {"revision", identity.revision},
            {"commit", identity.commit},
            {"fingerprint", identity.fingerprint},
            {"config", identity.config},
            {"base", identity.base},
            {"tokenizer", identity.tokenizer},
            {"streamed", identity.streamed},
            {"quantisation", model.quantisation},
            {"type", model.type},
            {"layers", model.layers},
            {"heads", model.heads},
            {"kv_heads", model.kvHeads},
            {"head_size", model.headSize},
            {"hidden_size", model.hiddenSize},
            {"vocabulary", model.vocabulary},
            {"experts", model.experts},
            {"parameters", model.parameters},
            {"encoder", model.encoder},
            {"position", positions[static_cast<int>(model.position)]},
            {"theta", orNull(model.theta)},
            {"rotary_fraction", model.rotaryFraction},
            {"rotary_scaling", model.rotaryScaling},
            {"context_limit", model.contextLimit},
            {"windows", std::move(windows)},
            {"layer_kinds", layerKindsJson(model)}};
}

ModelFacts modelFrom(const JsonView& view)
{
    ModelFacts model{.type = view["type"].text(),
                     .layers = view["layers"].integer(1, limits::layers),
                     .heads = view["heads"].integer(1, limits::heads),
                     .kvHeads = view["kv_heads"].integer(0, limits::heads),
                     .headSize = view["head_size"].integer(0, limits::headSize),
                     .hiddenSize = view["hidden_size"].integer(0, limits::hiddenSize),
                     .vocabulary = view["vocabulary"].integer(0, limits::vocabulary),
                     .experts = view["experts"].integer(0, limits::experts),
                     .parameters = exactly<std::int64_t>(view["parameters"]),
                     .encoder = view["encoder"].flag(),
                     .position = choiceOf<PositionScheme>(view["position"], positions),
                     .rotaryFraction = view["rotary_fraction"].finite(),
                     .rotaryScaling = view["rotary_scaling"].text(),
                     .contextLimit = view["context_limit"].integer(),
                     .quantisation = view["quantisation"].textOr("")};
    if (view["theta"])
        model.theta = positive(view["theta"]);
    const JsonView windows = view["windows"];
    if (!windows.array().empty() && std::ssize(windows.array()) != model.layers)
        windows.reject("must have one entry for each layer");
    if (view["layer_kinds"])
        model.layerFacts = layersFrom(view["layer_kinds"], model);
    else
        model = withAlikeLayers(std::move(model));
    for (auto layer = model.layerFacts.begin(); const JsonView& window : windows.items())
        (layer++)->window = window.integer();
    return model;
}

Input inputFrom(const JsonView& view)
{
    return {.kind = choiceOf<InputKind>(view["kind"], inputKinds),
            .description = view["description"].text(),
            .length = view["length"].integer(shortestSequence, limits::sequenceLength),
            .sequences = view["sequences"].integer(1, limits::sequences),
            .seed = exactly<std::uint64_t>(view["seed"]),
            .digest = view["digest"].text(),
            .spelling = view["spelling"].textOr("")};
}

RunFacts runFrom(const JsonView& view)
{
    return {.anchorWidth = view["anchor_width"].integer(1, Anchors::maxWidth),
            .thetaScale = positive(view["theta_scale"]),
            .device = view["device"].text(),
            .precision = view["precision"].text(),
            .programVersion = view["program_version"].text(),
            .created = view["created"].text(),
            .loadSeconds = view["load_seconds"].finite(),
            .measureSeconds = view["measure_seconds"].finite(),
            .inputFlags = view["input_flags"].textOr(""),
            .protocol = view["protocol"].textOr(""),
            .sinks = sinksFrom(view["sinks"]),
            .series = view["series"].textOr("")};
}

} // namespace

json::object metadataOf(const Profile& profile)
{
    const Input& input = profile.input;
    const RunFacts& run = profile.run;
    json::object metadata{{"format", profileFormat},
                          {"model", modelJson(profile.identity, profile.model)},
                          {"input",
                           {{"kind", inputKinds[static_cast<int>(input.kind)]},
                            {"description", input.description},
                            {"length", input.length},
                            {"sequences", input.sequences},
                            {"seed", input.seed},
                            {"digest", input.digest}}},
                          {"run",
                           {{"anchor_width", run.anchorWidth},
                            {"theta_scale", run.thetaScale},
                            {"device", run.device},
                            {"precision", run.precision},
                            {"program_version", run.programVersion},
                            {"created", run.created},
                            {"load_seconds", run.loadSeconds},
                            {"measure_seconds", run.measureSeconds},
                            {"input_flags", run.inputFlags},
                            {"sinks", nameOf(run.sinks)}}},
                          {"notes", json::array(profile.notes.begin(), profile.notes.end())},
                          {"label", profile.label},
                          {"annotation", profile.annotation},
                          {"fit_range", rangeJson(profile.fitRange)}};
    const auto addIfAny = [&](const char* part, const char* key, const std::string& text) {
        if (!text.empty())
            metadata[part].as_object()[key] = text;
    };
    addIfAny("run", "protocol", run.protocol);
    addIfAny("run", "series", run.series);
    addIfAny("input", "spelling", input.spelling);
    addIfAny("model", "sampled_fingerprint", profile.identity.sampledFingerprint);
    if (profile.loss)
        metadata["loss"] = {{"nats", profile.loss->nats}, {"tokens", profile.loss->tokens}};
    json::array& tokens = metadata["sink_tokens"].emplace_array();
    for (const auto& [id, text] : profile.tokenTexts)
        tokens.emplace_back(json::object{{"id", id}, {"text", text}});
    return metadata;
}

Profile profileFrom(const JsonView& metadata)
{
    checkFormat(metadata, profileFormat);
    const JsonView model = metadata["model"];
    Profile profile;
    profile.identity = identityFrom(model);
    profile.identity.config = model["config"].text();
    profile.model = modelFrom(model);
    profile.input = inputFrom(metadata["input"]);
    profile.run = runFrom(metadata["run"]);
    profile.notes = textsOf(metadata["notes"]);
    profile.label = metadata["label"].text();
    profile.annotation = metadata["annotation"].text();
    profile.fitRange = rangeFrom(metadata["fit_range"]);
    if (const JsonView loss = metadata["loss"])
        profile.loss = {loss["nats"].finite(), loss["tokens"].integer(1)};
    if (const JsonView tokens = metadata["sink_tokens"]) {
        for (const JsonView& token : tokens.items())
            profile.tokenTexts[token["id"].integer()] = token["text"].text();
    }
    return profile;
}

ModelIdentity identityFrom(const JsonView& model)
{
    return {.name = model["name"].text(),
            .source = model["source"].text(),
            .revision = model["revision"].text(),
            .commit = model["commit"].text(),
            .fingerprint = model["fingerprint"].textOr(""),
            .base = model["base"].textOr(""),
            .tokenizer = model["tokenizer"].textOr(""),
            .streamed = model["streamed"].flagOr(false),
            .sampledFingerprint = model["sampled_fingerprint"].textOr("")};
}

Sinks sinksFrom(const JsonView& view)
{
    if (view && view.text() != nameOf(Sinks::All) && view.text() != nameOf(Sinks::First))
        view.reject("has a value that this version does not know");
    return view.textOr("") == nameOf(Sinks::All) ? Sinks::All : Sinks::First;
}

std::string storedJsonText(const json::value& value)
{
    return QString::fromStdString(toJsonText(value)).toStdString();
}

void checkFormat(const JsonView& root, int known)
{
    if (root["format"].integer(1) > known)
        root["format"].reject("is newer than this version can read. Upgrade Gamma Atlas to open the file");
}

std::vector<std::string> textsOf(const JsonView& list)
{
    std::vector<std::string> texts;
    for (const JsonView& item : list.items())
        texts.push_back(item.text());
    return texts;
}

json::value rangeJson(const std::optional<Range>& range)
{
    return range ? json::value(json::array{range->low, range->high}) : json::value();
}

std::optional<Range> rangeFrom(const JsonView& pair)
{
    if (!pair)
        return {};
    if (pair.array().size() != 2)
        pair.reject("must be a list of two distances");
    const std::vector<JsonView> ends = pair.items();
    return Range{ends[0].integer(), ends[1].integer()};
}

} // namespace ga
