#include "core/base/format.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/context/report.h"

namespace ga {

using namespace cells;

namespace {

std::string skillText(const ContextResult& result, Skill skill)
{
    const bool lookup = skill == Skill::Lookup;
    const ContextCurve& curve = result.curves[0];
    if (!result.canDo(skill))
        return lookup ? "cannot look up a fact among others even in a short prompt"
                      : "cannot copy a passage even in a short prompt";
    const int length = result.held(curve, skill).length;
    const bool open = length == curve.lengths.back().length && length < result.trainedLength;
    return formatted("{} up to {}{} tokens", lookup ? "looks up a fact among others" : "copies a passage",
                     open ? "at least " : "", groupedText(length));
}

std::string doubtsText(const ContextResult& result)
{
    std::string text;
    for (const Skill skill : {Skill::Lookup, Skill::Copy}) {
        if (const auto [length, sure, possible] = result.held(result.curves[0], skill); sure < possible)
            text += formatted("{} {} from {} to {}", text.empty() ? " The intervals allow" : ", and",
                              skill == Skill::Lookup ? "look-up" : "copying", groupedText(sure),
                              groupedText(possible));
    }
    return text.empty() ? text : text + "; the thorough preset narrows that.";
}

std::string stretchText(const ContextResult& result, const ContextCurve& curve)
{
    const AtLength& own = result.baseline();
    const AtLength& scaled = curve.lengths[0];
    const int useful = result.useful(curve);
    return formatted(" With {}, {}, and short prompts lose {} in perplexity.", nameOf(curve.stretch),
                     useful > 0 ? formatted("recall holds to {}", groupedText(useful))
                                : "recall holds at no length",
                     scaled.loss > own.loss ? percentText(std::expm1(scaled.loss - own.loss)) : "nothing");
}

std::string headsSentence(const ContextResult& result)
{
    constexpr std::size_t named = 4;
    std::vector<HeadId> heads;
    for (const RetrievingHead& head : result.retrievers())
        heads.push_back({head.layer, head.head});
    return heads.empty() ? ""
                         : formatted(" Of {} heads, the retrieving is done by {}.", result.heads.size(),
                                     headsText(heads, named));
}

ResultCell lengthCell(int length)
{
    return {length > 0 ? groupedText(length) : "none", 1.0 * length};
}

ResultCell rateCell(const RecallRate& recall)
{
    return {formatted("{:.0f}% ({})", 100 * recall.rate, ends(recall.ci, 100, 0).text), recall.rate};
}

ResultTable lengthsTable(const ContextResult& result)
{
    const bool several = result.curves.size() > 1;
    ResultTable table{"Lengths", {"Tokens", "Look-up", "Copying", "Loss", "Haystacks"}};
    for (const ContextCurve& curve : result.curves) {
        for (const AtLength& point : curve.lengths)
            table.rows.push_back({{(several ? nameOf(curve.stretch) + ", " : "") + groupedText(point.length),
                                   static_cast<double>(table.rows.size())},
                                  rateCell(point.lookup),
                                  rateCell(point.copy),
                                  fixed(point.loss, 2),
                                  fixed(point.haystacks, 0)});
    }
    return table;
}

} // namespace

std::string answerContext(const ContextResult& result)
{
    const std::string name = shortName(result.provenance.model.name);
    if (result.useful(result.curves[0]) == 0)
        return name + " can neither look up a fact nor copy a passage even in a short prompt, so it gets no "
                      "useful length.";
    const ContextCurve& best = result.best();
    return formatted(
        "{}{} {}, and {}{}.", name,
        result.trainedLength > 0 ? formatted(", made for {} tokens,", groupedText(result.trainedLength)) : "",
        skillText(result, Skill::Lookup), skillText(result, Skill::Copy),
        best.stretch.kind.empty()
            ? ""
            : formatted("; {} takes it to {}", nameOf(best.stretch), groupedText(result.useful(best))));
}

std::string headlineContext(const ContextResult& result)
{
    const ContextCurve& own = result.curves[0];
    const int longer = result.useful(own);
    const int shorter =
        std::min(result.held(own, Skill::Lookup).length, result.held(own, Skill::Copy).length);
    if (longer == 0)
        return "None";
    return (shorter > 0 && shorter < longer ? groupedText(shorter) + " to " : "") + groupedText(longer);
}

std::string explainContext(const ContextResult& result)
{
    const AtLength& own = result.baseline();
    std::string text = result.finished ? "" : "The time ran out: run it again, and it goes on from here. ";
    text += formatted(
        "A length holds if it keeps {:.0f}% of the model's score at {} tokens, which is {:.0f}% for look-up "
        "and {:.0f}% for copying.",
        100 * ContextResult::keptShare, groupedText(own.length), 100 * own.lookup.rate, 100 * own.copy.rate);
    text += doubtsText(result);
    const ContextCurve& curve = result.curves[0];
    if (const int sound = result.held(curve, Skill::Loss).length; sound < curve.lengths.back().length)
        text += formatted(" Past {} tokens it also predicts plain text worse.", groupedText(sound));
    for (const ContextCurve& scaled : std::span(result.curves).subspan(1))
        text += stretchText(result, scaled);
    return text + headsSentence(result);
}

std::vector<ResultTable> tabulateContext(const ContextResult& result)
{
    std::vector tables{lengthsTable(result)};
    if (result.curves.size() == 1)
        return tables;
    ResultTable& held =
        tables.emplace_back("Scalings", std::vector<std::string>{"Scaling", "Look-up to", "Copying to",
                                                                 "Loss to", "Short perplexity"});
    for (const ContextCurve& curve : result.curves)
        held.rows.push_back({{nameOf(curve.stretch), static_cast<double>(held.rows.size())},
                             lengthCell(result.held(curve, Skill::Lookup).length),
                             lengthCell(result.held(curve, Skill::Copy).length),
                             lengthCell(result.held(curve, Skill::Loss).length),
                             curve.stretch.kind.empty()
                                 ? ResultCell()
                                 : change(std::expm1(curve.lengths[0].loss - result.baseline().loss))});
    return tables;
}

} // namespace ga
