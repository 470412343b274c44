#include "core/checkpoint/gguf/gguf.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/checkpoint/adapter/low_rank.h"
#include "core/checkpoint/checks.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga {
namespace {

QRegularExpressionMatch matchPart(const std::string& name)
{
    static const QRegularExpression part(R"(-\d{5}-of-(\d{5})(\.gguf)\z)",
                                         QRegularExpression::CaseInsensitiveOption);
    return part.match(QString::fromStdString(name));
}

/// The mixes of types that llama-quantize makes, by "general.file_type".
constexpr auto mixes = std::to_array<std::pair<double, std::string_view>>(
    {{2, "Q4_0"},     {3, "Q4_1"},    {7, "Q8_0"},     {8, "Q5_0"},    {9, "Q5_1"},    {10, "Q2_K"},
     {11, "Q3_K_S"},  {12, "Q3_K_M"}, {13, "Q3_K_L"},  {14, "Q4_K_S"}, {15, "Q4_K_M"}, {16, "Q5_K_S"},
     {17, "Q5_K_M"},  {18, "Q6_K"},   {19, "IQ2_XXS"}, {20, "IQ2_XS"}, {21, "Q2_K_S"}, {22, "IQ3_XS"},
     {23, "IQ3_XXS"}, {24, "IQ1_S"},  {25, "IQ4_NL"},  {26, "IQ3_S"},  {27, "IQ3_M"},  {28, "IQ2_S"},
     {29, "IQ2_M"},   {30, "IQ4_XS"}, {31, "IQ1_M"},   {36, "TQ1_0"},  {37, "TQ2_0"},  {38, "MXFP4"},
     {39, "NVFP4"},   {40, "Q1_0"}});

} // namespace

std::vector<std::string> ggufParts(const std::string& name)
{
    const QRegularExpressionMatch match = matchPart(name);
    const int count = match.captured(1).toInt();
    if (count < 1 || count > limits::ggufParts)
        return {name};
    const std::string stem = name.substr(0, name.size() - match.capturedLength());
    std::vector<std::string> parts;
    for (int part = 1; part <= count; ++part)
        parts.push_back(formatted("{}-{:05}-of-{:05}{}", stem, part, count, match.captured(2).toStdString()));
    return parts;
}

std::string ggufStem(const std::string& name)
{
    const std::string file = name.substr(name.rfind('/') + 1);
    const std::size_t ending = hasEnding(file, ".gguf") ? std::string_view(".gguf").size() : 0;
    return file.substr(0, file.size() - std::max<std::size_t>(ending, matchPart(file).capturedLength()));
}

std::vector<std::string> ggufModelsAmong(const std::vector<std::string>& names)
{
    static const QRegularExpression other(R"(mmproj|imatrix\z|\A(imatrix|mtp)[-_.])",
                                          QRegularExpression::CaseInsensitiveOption);
    std::vector<std::string> models;
    for (const std::string& name : names) {
        if (hasEnding(name, ".gguf") && ggufParts(name).front() == name &&
            !QString::fromStdString(ggufStem(name)).contains(other))
            models.push_back(name);
    }
    return models;
}

Gguf openGguf(const std::string& name, const FileOpener& open)
{
    const auto given = open(name);
    if (!given)
        fail("{}: this file is missing. Copy or download it.", name);
    Gguf whole = readGguf(given);
    if (whole["split.count"].finiteOr(1) <= 1)
        return whole;

    const std::vector<std::string> parts = ggufParts(name);
    if (whole["split.count"].integer(1, limits::ggufParts) != std::ssize(parts))
        fail("{}: this is one of {} parts, and its name does not lead to the others. Name them "
             "NAME-00001-of-{:05}.gguf and so on.",
             whole.name, whole["split.count"].integer(), whole["split.count"].integer());
    for (int number = 0; number < std::ssize(parts); ++number) {
        const auto file = open(parts[number]);
        if (!file)
            fail("{}: its part {} is missing. Copy or download it.", given->name(), parts[number]);
        Gguf part = readGguf(file);
        if (part["split.no"].integer() != number || part["split.count"].integer() != std::ssize(parts))
            fail("{}: this is not the part that its name says. Copy or download it again.", part.name);
        if (number == 0) {
            whole = std::move(part);
            continue;
        }
        whole.tensors.merge(part.tensors);
        whole.stored.merge(part.stored);
        for (const auto& [type, elements] : part.elementsByType)
            whole.elementsByType[type] += elements;
    }
    if (const int stated = whole["split.tensors.count"].integer();
        stated != std::ssize(whole.tensors) || stated != std::ssize(whole.stored))
        fail("{}: its parts hold {} tensors, and not the {} that it states. Check that they belong together.",
             whole.name, whole.tensors.size(), stated);
    return whole;
}

std::string quantisationOf(const Gguf& gguf)
{
    if (gguf.elementsByType.empty())
        return {};
    const auto* mix = std::ranges::find(mixes, gguf["general.file_type"].finiteOr(0),
                                        [](const auto& entry) { return entry.first; });
    return mix != mixes.end() ? std::string(mix->second)
                              : std::ranges::max_element(gguf.elementsByType, {}, [](const auto& entry) {
                                    return entry.second;
                                })->first;
}

// The adapter's rows are in the order of the model's file, as llama.cpp applies it.
void applyGgufAdapter(Gguf& model, const Gguf& adapter)
{
    for (const auto& member : adapter.metadata.get_object()) {
        if (member.key().starts_with("adapter.alora"))
            adapter[member.key()].reject(
                "is set, and an adapter that only acts after certain tokens is not implemented");
    }
    if (adapter["adapter.type"].text() != "lora")
        adapter["adapter.type"].reject("must be \"lora\"");
    if (adapter["general.architecture"].text() != model["general.architecture"].text())
        adapter["general.architecture"].reject(formatted("is not that of the base model, {}", model.name));
    const double alpha = adapter["adapter.lora.alpha"].finiteOr(0);
    const Merger merge;
    for (const auto& [name, tensor] : adapter.tensors) {
        const std::string stem = name.substr(0, name.rfind('.'));
        if ((name != stem + ".lora_a" && name != stem + ".lora_b") || tensor.shape.size() != 2 ||
            !model.tensors.contains(stem) || model.tensors.at(stem).shape.size() != 2 ||
            !adapter.tensors.contains(stem + ".lora_a") || !adapter.tensors.contains(stem + ".lora_b"))
            fail("{}: the tensor \"{}\" is not one of a pair that updates a matrix of {}.", adapter.name,
                 name, model.name);
    }
    // The output matrix of a tied model stays as it was.
    if (adapter.tensors.contains("token_embd.weight.lora_a"))
        model.tensors.emplace("output.weight", model.tensors.at("token_embd.weight"));
    for (const auto& [name, down] : adapter.tensors) {
        if (!name.ends_with(".lora_a"))
            continue;
        const std::string stem = name.substr(0, name.rfind('.'));
        const StoredTensor& up = adapter.tensors.at(stem + ".lora_b");
        const double scale = alpha == 0 ? 1 : alpha / up.shape[1];
        StoredTensor& matrix = model.tensors.at(stem);
        matrix = merge(matrix, stem == "token_embd.weight" ? LowRank{down, transposed(up), scale}
                                                           : LowRank{up, down, scale});
    }
}

} // namespace ga
