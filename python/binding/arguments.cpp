#include "python/binding/arguments.h"

#include "core/base/limits.h"
#include "core/hub/settings.h"

#include <algorithm>

namespace ga::python {
namespace {

std::string listed(const auto& words)
{
    std::string list;
    for (const std::string& word : words)
        list += (list.empty() ? "" : ", ") + word;
    return list;
}

std::vector<JsonView> oneOrMany(const JsonView& view)
{
    return view.raw().is_array() ? view.items() : std::vector{view};
}

std::size_t placeAmong(const JsonView& view, const std::vector<std::string>& words)
{
    std::string word = view.text();
    std::ranges::transform(word, word.begin(), [](unsigned char letter) { return std::tolower(letter); });
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
        view.reject("must be one of " + listed(words));
    return found - words.begin();
}

/// `words` are in the order of the enum.
template <typename Enum>
void choose(const JsonView& view, const std::vector<std::string>& words, Enum& choice)
{
    if (view)
        choice = static_cast<Enum>(placeAmong(view, words));
}

double aboveZero(const JsonView& view)
{
    if (view.finite() <= 0)
        view.reject("must be above 0");
    return view.finite();
}

Range rangeIn(const JsonView& view)
{
    if (!view.raw().is_array() || view.array().size() != 2)
        view.reject("must be two distances, such as (16, 256)");
    return {view.items()[0].integer(1), view.items()[1].integer(1)};
}

template <typename Number>
void assign(const JsonView& view, const ListValue<Number>& list)
{
    list.values->clear();
    for (const JsonView& item : oneOrMany(view)) {
        if (aboveZero(item) < list.low || item.finite() > list.high)
            item.reject(formatted("must be from {} to {}", list.low, list.high));
        list.values->push_back(
            static_cast<Number>(std::is_integral_v<Number> ? item.integer() : item.finite()));
    }
}

void assign(const JsonView& view, const WholeValue& whole)
{
    *whole.value = view.integer(whole.low, whole.high);
}

void assign(const JsonView& view, const ShareValue& share)
{
    *share.value = share.mayBeZero ? view.finite() : aboveZero(view);
    if (*share.value < 0 || *share.value > 1)
        view.reject("must be a share, from 0 to 1");
}

void assign(const JsonView& view, const AmountValue& amount)
{
    *amount.value = aboveZero(view);
}

void assign(const JsonView& view, const SeedValue& seed)
{
    boost::system::error_code problem;
    *seed.value = view.raw().to_number<std::uint64_t>(problem);
    if (problem)
        view.reject("must be a whole number from 0 to 2^64 - 1");
}

void assign(const JsonView& view, const SwitchValue& choice)
{
    *choice.on = view.flag();
}

void assign(const JsonView& view, const FlagValue& flag)
{
    *flag.on = view.flag();
}

void assign(const JsonView& view, const FileValue& file)
{
    *file.path = expandHome(view.text());
    if (file.check)
        file.check(*file.path);
}

void assign(const JsonView& view, const FolderValue& folder)
{
    *folder.path = expandHome(view.text());
}

void assign(const JsonView& view, const RangeValue& value)
{
    *value.range = rangeIn(view);
}

void assign(const JsonView& view, const ChoiceValue& choice)
{
    *choice.word = choice.words[placeAmong(view, choice.words)];
}

void assign(const JsonView& view, const TextValue& value)
{
    value.text->clear();
    for (const JsonView& item : oneOrMany(view))
        *value.text += (value.text->empty() ? "" : ",") + item.text();
    value.check(*value.text);
}

void assign(const JsonView& view, const ExportValue& value)
{
    if (!view.raw().is_array() || view.array().size() != 2)
        view.reject("must be a format and a path");
    *value.format = value.formats[placeAmong(view.items()[0], value.formats)];
    *value.path = expandHome(view.items()[1].text());
}

} // namespace

Arguments::Arguments(const std::string& function, std::string_view text)
    : m_function(function + "()"), m_values(parseJson(text, m_function))
{
}

JsonView Arguments::take(const std::string& name)
{
    m_known.insert(name);
    return JsonView(m_values, m_function)[name];
}

std::optional<Range> Arguments::range(const std::string& name)
{
    const JsonView view = take(name);
    return view ? std::optional(rangeIn(view)) : std::nullopt;
}

double Arguments::positive(const std::string& name, double fallback)
{
    const JsonView view = take(name);
    return view ? aboveZero(view) : fallback;
}

void Arguments::fillInput(InputRequest& input)
{
    const JsonView text = take("text");
    const JsonView ids = take("token_ids");
    const bool random = take("random").flagOr(false);
    if ((text && ids) || (random && (text || ids)))
        fail("{}: give only one of text, token_ids and random.", m_function);
    input.kind = random ? InputKind::Random : ids ? InputKind::TokenIds : InputKind::Text;
    for (const JsonView& file : text ? oneOrMany(text) : ids ? std::vector{ids} : std::vector<JsonView>())
        input.files.push_back(expandHome(file.text()));
    if (text && input.files.empty())
        text.reject("names no file");
    input.textField = take("text_field").textOr("");
    input.perDocument = take("per_document").flagOr(false);
    input.plainChat = take("plain_chat").flagOr(false);
    choose(take("bos"), {"auto", "on", "off"}, input.bos);
    choose(take("preset"), {"quick", "standard", "thorough", "atlas"}, input.preset);
    if (const JsonView length = take("length"))
        input.length = length.integer(1, limits::sequenceLength);
    if (const JsonView sequences = take("sequences"))
        input.sequences = sequences.integer(1, limits::sequences);
    if (const JsonView seed = take("seed"))
        assign(seed, SeedValue{&input.seed});
}

void Arguments::fillMethod(ProfileRequest& request)
{
    choose(take("sinks"), {"all", "first"}, request.sinks);
    if (const JsonView width = take("anchor_width"))
        request.anchorWidth = width.integer(1, Anchors::maxWidth);
}

void Arguments::fillEngine(EngineOptions& engine)
{
    // Our libtorch would clash with the user's.
    engine.device = Device::Cpu;
    choose(take("precision"), {"fp32", "bf16", "int8"}, engine.precision);
    if (const JsonView threads = take("threads"))
        engine.threads = threads.integer(1, 1024);
    engine.memory = static_cast<std::uint64_t>(std::ceil(std::min(positive("memory", 0) * 1e9, 1e18)));
}

void Arguments::fill(const Settings& settings)
{
    const JsonView models = take("model");
    const std::vector<JsonView> named = models ? oneOrMany(models) : std::vector<JsonView>();
    ModelReference& model = *settings.model;
    if (const Operands& operands = settings.operands; operands.names) {
        for (const JsonView& name : named)
            operands.names->push_back(name.text());
        if (named.empty() || (operands.count > 0 && std::ssize(named) != operands.count))
            fail("{} takes {} models or profiles.", m_function,
                 operands.count > 0 ? std::to_string(operands.count) : "one or more");
    } else {
        if (named.size() > 1 || (named.empty() && settings.standIn.empty()))
            fail("{} takes one model.", m_function);
        model.model = named.empty() ? "" : named[0].text();
        model.revision = take("revision").textOr("");
    }
    model.base = take("base").textOr("");
    model.tokenizer = take("tokenizer").textOr("");
    model.stream = take("stream").flagOr(false);

    for (const Setting& setting : settings.own) {
        const JsonView given = take(argumentOf(setting.flag));
        const bool replaced = !setting.unless.empty() && take(argumentOf(setting.unless));
        if (given && replaced)
            given.reject("cannot be given with " + argumentOf(setting.unless));
        if (!given && !replaced && setting.required)
            fail("{} needs the argument {}{}.", m_function, argumentOf(setting.flag),
                 setting.unless.empty() ? "" : " or " + argumentOf(setting.unless));
        if (given)
            std::visit([&](const auto& value) { assign(given, value); }, setting.value);
    }
    if (settings.profile) {
        fillInput(settings.profile->input);
        fillMethod(*settings.profile);
    }
    fillEngine(*settings.engine);
}

void Arguments::checkAllTaken() const
{
    for (const auto& member : m_values.get_object()) {
        if (const std::string name = member.key(); !m_known.contains(name))
            fail("{} has no argument {}. It takes {}.", m_function, name, listed(m_known));
    }
}

std::string argumentOf(const std::string& flag)
{
    std::string name = flag.substr(2);
    std::ranges::replace(name, '-', '_');
    return name;
}

std::string messageOf(const Error& error)
{
    const std::optional<Remedy> remedy = error.remedy();
    if (!remedy)
        return error.what();
    constexpr std::string_view names[] = {
        "base=",      "tokenizer=", "text_field=", "per_document=",   "bos=",
        "revisions=", "text=",      "token_ids=",  "plain_chat=True", "template=False"};
    const std::string_view name = names[static_cast<int>(remedy->setting)];
    return remedy->wanted.empty() ? formatted("{} Leave {} out.", error.cause(), name)
                                  : formatted("{} Give {} with {}.", error.cause(), remedy->wanted, name);
}

} // namespace ga::python
