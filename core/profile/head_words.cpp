#include "core/profile/head_words.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/profile/field.h"

#include <QRegularExpression>

namespace ga {
namespace {

std::string reachSentence(const HeadResult& head)
{
    if (const std::string habit = habitOf(head); !habit.empty())
        return formatted("It {}.", habit);
    if (!head.pairs.valid())
        return "The input is too short to say how far it looks.";
    return formatted("It {}: nine tenths of its attention outside the sinks lie within {:.0f} tokens.",
                     head.pairs.gamma < 1 ? "looks far" : "keeps to what is near", head.span90);
}

} // namespace

std::optional<std::pair<int, int>> headNamed(std::string_view word)
{
    static const QRegularExpression form(R"(\A(?|([0-9]{1,6})\.|[Ll]([0-9]{1,6})[Hh])([0-9]{1,6})\z)");
    const QRegularExpressionMatch match = form.match(QString::fromUtf8(word));
    return match.hasMatch() ? std::optional(std::pair(match.captured(1).toInt(), match.captured(2).toInt()))
                            : std::nullopt;
}

const HeadResult& checkedHead(const Profile& profile, const Analysis& analysis, int layer, int head)
{
    const HeadResult* found = analysis.head(layer, head);
    if (!found)
        fail("there is no head {}.{}: the model has {}, counted from 0.", layer, head,
             describeLayers(profile.model));
    return *found;
}

std::string describeHead(const HeadResult& head)
{
    const auto [previous, duplicate, induction] = head.roleScores;
    switch (roleOf(head)) {
    case Role::Previous:
        return formatted(
            "It looks at the token just before, with {:.0f}% of its attention, whatever the words are.",
            100 * previous);
    case Role::Duplicate:
        return formatted("It looks for an earlier copy of the current token, and gives that {:.0f}% of its "
                         "attention when a text repeats.",
                         100 * duplicate);
    case Role::Induction:
        return formatted("It finds where the current token came before, and looks at what followed it: with "
                         "{:.0f}% of its attention, when a text repeats. That is how a model copies.",
                         100 * induction);
    case Role::Sink:
        if (habitOf(head).empty())
            return formatted("It parks {:.0f}% of its attention on the sinks. {}",
                             100 * (head.sinkMass + std::fmax(head.learnedSinkMass, 0)), reachSentence(head));
        break;
    case Role::None:
        break;
    }
    return reachSentence(head);
}

const HeadExamples* examplesOf(const Profile& profile, const HeadResult& head)
{
    const std::vector<AttentionLayer> layers = attentionLayers(profile.model);
    const auto place = std::ranges::find(layers, head.layer, &AttentionLayer::number) - layers.begin();
    const std::vector<HeadExamples>& examples = profile.layers.at(place).examples;
    return examples.empty() ? nullptr : &examples.at(head.head);
}

std::string remarkOnExamples(const Profile& profile)
{
    if (profile.layers.empty() || profile.layers[0].examples.empty())
        return "This profile has no examples. Measure the model again to get them.";
    if (!profile.excerpts.pieces.empty())
        return {};
    return profile.input.ids.empty() ? "This file holds no text, so its examples are positions alone."
                                     : "The model had no tokenizer, so the examples are positions alone.";
}

json::array examplesJson(std::span<const Example> examples, const Excerpts& excerpts)
{
    json::array list;
    for (const auto& [sequence, query, key, weight] : examples) {
        json::object one{{"sequence", sequence},
                         {"query", query},
                         {"key", key},
                         {"weight", std::round(1e6 * weight) / 1e6}};
        for (const auto& [name, position] : {std::pair("query", query), {"key", key}}) {
            const Excerpt excerpt = excerpts.at(sequence, position);
            const bool known = excerpts.has(sequence, position);
            one[formatted("{}_text", name)] = known ? json::value(excerpt.token) : nullptr;
            one[formatted("{}_context", name)] =
                known ? json::value(json::array{excerpt.before, excerpt.after}) : nullptr;
        }
        list.emplace_back(std::move(one));
    }
    return list;
}

json::object headStoryJson(const Profile& profile, const HeadResult& head)
{
    const HeadExamples* found = examplesOf(profile, head);
    const HeadExamples examples = found ? *found : HeadExamples();
    const auto tokensJson = [&](const std::vector<Example>& tokens) {
        json::array list;
        for (const Example& token : tokens)
            list.emplace_back(
                json::object{{"sequence", token.sequence},
                             {"position", token.key},
                             {"text", profile.excerpts.has(token.sequence, token.key)
                                          ? json::value(profile.excerpts.at(token.sequence, token.key).token)
                                          : nullptr}});
        return list;
    };
    return {{"layer", head.layer},
            {"head", head.head},
            {"role", textOrNull(keyOf(roleOf(head)))},
            {"meaning", describeHead(head)},
            {"examples", examplesJson(examples.strongest, profile.excerpts)},
            {"far_examples", examplesJson(examples.far, profile.excerpts)},
            {"looks_from", tokensJson(examples.from)},
            {"looks_at", tokensJson(examples.at)}};
}

} // namespace ga
