#include "core/base/format.h"
#include "core/experiments/cache/report.h"

#include <algorithm>

namespace ga {

using namespace cells;

namespace {

std::string typesText(const CacheTypes& types)
{
    return types.keys == types.values ? formatted("the {} cache", types.keys)
                                      : formatted("{} keys and {} values", types.keys, types.values);
}

std::string partsSentence(const Sensitivity& found)
{
    constexpr double clearly = 2;
    const double ratio = found.keys / found.values;
    if (!std::isfinite(ratio) || ratio == 0)
        return {};
    if (ratio < clearly && ratio > 1 / clearly)
        return " Keys and values are about equally sensitive.";
    return formatted(" Its {} are the sensitive part: at 4 bits they cost {:.0f} times as much as its {}.",
                     ratio > 1 ? "keys" : "values", std::max(ratio, 1 / ratio),
                     ratio > 1 ? "values" : "keys");
}

std::string layersSentence(const std::vector<LayerBand>& bands)
{
    double total = 0;
    int layers = 0;
    for (const LayerBand& band : bands) {
        total += band.kl;
        layers += band.last - band.first + 1;
    }
    if (bands.size() < 2 || total == 0)
        return {};
    const LayerBand worst = std::ranges::max(bands, {}, &LayerBand::kl);
    const bool standsOut = worst.kl / total > 1.5 * (worst.last - worst.first + 1) / layers;
    if (!standsOut)
        return " No layers stand out.";
    return formatted(" {} for {:.0f}% of the cost.",
                     worst.first == worst.last
                         ? formatted("Layer {} accounts", worst.first)
                         : formatted("Layers {} to {} account", worst.first, worst.last),
                     100 * worst.kl / total);
}

std::string planSentence(const CacheResult& result)
{
    const CacheRow& plan = result.rows.back();
    if (!plan.types.keys.empty())
        return {};
    for (const CacheRow& row : result.rows) {
        if (llamaCppTakes(row.types) && row.bytes <= plan.bytes && row.kl <= plan.kl &&
            result.verdict(row) <= result.verdict(plan))
            return formatted(" One flag beats your plan: {} is no larger, and moves the predictions less.",
                             row.types.name());
    }
    return " No type here is both as small and as exact as your plan, which llama.cpp and Ollama cannot "
           "load.";
}

} // namespace

std::string answerCache(const CacheResult& result)
{
    const CacheRow& full = result.rows[0];
    const CacheRow& row = result.choice(llamaCppTakes);
    const std::string name = shortName(result.provenance.model.name);
    if (result.budget > 0) {
        const int length = result.lengthFor(row);
        return formatted("In {:g} GB, {} can safely have {} tokens with {}{}.", result.budget, name,
                         groupedText(length), typesText(row.types),
                         length == result.usefulLength    ? ", which is all the context that it uses"
                         : length == result.trainedLength ? ", which is all that it was made for"
                         : row.fits > full.fits ? formatted(", against {} with f16", groupedText(full.fits))
                                                : "");
    }
    if (&row == &full)
        return formatted(
            "Run {} with the f16 cache, as none of llama.cpp's smaller types here is safe for it.", name);
    return formatted("Run {} with {}, which safely {} {} in place of {} at {} tokens.", name,
                     typesText(row.types), row.types.keys == row.types.values ? "takes" : "take",
                     formatBytes(row.bytes), formatBytes(full.bytes), groupedText(result.length));
}

std::string headlineCache(const CacheResult& result)
{
    const CacheTypes& types = result.choice(llamaCppTakes).types;
    return types.keys == types.values ? types.keys : types.name();
}

std::string explainCache(const CacheResult& result)
{
    std::string text =
        formatted("A cache is safe if its KL divergence from f16 is at most {:g} and it keeps {:.0f}% of the "
                  "recall, lossy up to {:g} "
                  "and {:.0f}%, and harmful beyond.",
                  safeLimit.nats, 100 * safeLimit.recall, lossyLimit.nats, 100 * lossyLimit.recall);
    text +=
        partsSentence(result.sensitivity) + layersSentence(result.sensitivity.layers) + planSentence(result);
    if (const CacheRow& plan = result.rows.back();
        plan.types.keys.empty() && result.verdict(plan) != Verdict::Safe)
        text += " The divergence judges a plan more strictly than the perplexity of its own check does.";
    const CacheRow& row = result.choice(llamaCppTakes);
    if (result.budget > 0 && result.usefulLength == 0)
        text += " How much of that context it uses is not known: measure its context, and keep that in the "
                "library.";
    if (&row != result.rows.data() && result.lengthFor(row) > result.length)
        text += formatted(" The cost was measured at {} tokens, and may grow with the length.",
                          groupedText(result.length));
    if (&row != result.rows.data() && !result.lines.ollama.empty() && result.rotation)
        text += " Ollama before 0.30 does not rotate what it caches, which costs more: measure that without "
                "rotation.";
    return text;
}

std::vector<ResultTable> tabulateCache(const CacheResult& result)
{
    ResultTable table{"Types", {"Keys/values", "Size", "KL", "Interval", "Same choice", "Recall", "Verdict"}};
    if (result.budget > 0)
        table.columns.emplace_back("Tokens that fit");
    for (const CacheRow& row : result.rows) {
        const bool full = table.rows.empty();
        table.rows.push_back({{row.types.name(), static_cast<double>(table.rows.size())},
                              {formatBytes(row.bytes), static_cast<double>(row.bytes)},
                              full ? ResultCell() : fixed(row.kl, 4),
                              full ? ResultCell() : ends(row.klCi, 1, 4),
                              full ? ResultCell() : percent(row.sameTop),
                              percent(row.recall),
                              {std::string(nameOf(result.verdict(row))), row.kl}});
        if (result.budget > 0)
            table.rows.back().push_back({groupedText(row.fits), 1.0 * row.fits});
    }
    return {table};
}

} // namespace ga
