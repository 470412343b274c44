#include "core/source/kinds/lora.h"

#include "core/base/error.h"
#include "core/checkpoint/adapter/low_rank.h"
#include "core/model/tensor_names.h"

#include <QRegularExpression>

#include <algorithm>
#include <cmath>
#include <ranges>

namespace ga {
namespace {

/// By PEFT's name for each, such as "lora_A.weight", or "weight" for one that replaces the base's.
using Parts = std::map<std::string, StoredTensor>;

/// By the module's name in the model that was trained.
std::map<std::string, Parts> modulesOf(const Checkpoint& adapter)
{
    // A state_dict() that was saved by hand still has the adapter's own name in it.
    static const QRegularExpression extra(
        R"(\A(base_model\.model\.)|\.modules_to_save(?=\.)|\.default(?=\.|\z))");
    static const QRegularExpression split(R"(\A(.*?)\.(lora_.*|[^.]*)\z)");
    std::map<std::string, Parts> modules;
    for (const auto& [name, tensor] : adapter) {
        if (name.find(".original_module.") != std::string::npos)
            continue;
        const QString own =
            QString::fromStdString(withoutWrappers(QString::fromStdString(name)
                                                       .replace(".experts.base_layer.", ".experts.inner.")
                                                       .toStdString()))
                .remove(extra)
                .replace("magnitude_vector.weight", "magnitude_vector");
        const QRegularExpressionMatch match = split.match(own);
        modules[match.captured(1).toStdString()][match.captured(2).toStdString()] = tensor;
    }
    return modules;
}

/// Without what the classes of transformers put around the base model. Another tower keeps its own prefix.
std::string plainName(const std::string& module, const Architecture& base)
{
    constexpr std::array shells{"model.",   "transformer.", "gpt_neox.",       "decoder.",   "bert.",
                                "roberta.", "distilbert.",  "language_model.", "text_model."};
    std::string name = respelled(module + '.');
    while (!name.starts_with(base.layerPrefix) &&
           std::ranges::any_of(shells, [&](const char* shell) { return name.starts_with(shell); }))
        name.erase(0, name.find('.') + 1);
    return name;
}

class Merge {
public:
    Merge(Checkpoint& tensors, const Architecture& base, const AdapterSettings& settings)
        : m_tensors(tensors), m_base(base), m_settings(settings)
    {
    }

    /// By name, each matrix that was updated: as it was, and with the plain low-rank update added.
    const std::map<std::string, std::pair<StoredTensor, StoredTensor>>& updated() const { return m_updated; }

    /// Returns false if the module is not part of what we run.
    bool add(const std::string& module, Parts parts)
    {
        if (const std::size_t end = (module + '.').find(".experts.");
            end != std::string::npos && parts.contains("lora_A.weight")) {
            // PEFT wraps the experts once for each of their stacks.
            if (const std::string experts = module.substr(0, end) + ".experts";
                module == experts || module == experts + ".inner")
                return addStack(experts, parts);
        }
        const std::string name = plainName(module, m_base);
        const bool inLayer = name.starts_with(m_base.layerPrefix);
        const StoredTensor first = parts.begin()->second;
        if (!m_tensors.contains(name + "weight")) {
            if (inLayer)
                fail({Remedy::Setting::Base, "the model that the adapter was trained on"},
                     "{}: the base model has no place for \"{}\".", first.source->name(), first.name);
            return false;
        }
        bool used = false;
        for (const char* whole : {"weight", "bias"}) {
            if (auto node = parts.extract(whole)) {
                m_tensors[name + whole] = node.mapped();
                used = true;
            }
        }
        const bool asParameter = m_settings.selectsParameter(module + ".weight");
        if (parts.empty() ||
            (inLayer && !asParameter &&
             !m_settings.selects(
                 module,
                 QString::fromStdString(name.substr(m_base.layerPrefix.size())).section('.', 0, 0).toInt())))
            return used;
        update(asParameter ? module + ".weight" : module, name, parts, inLayer && m_base.transposed);
        if (!parts.empty())
            fail("{}: the tensor \"{}\" is of a kind that is not implemented. Merge the adapter with PEFT, "
                 "and load the result.",
                 first.source->name(), parts.begin()->second.name);
        return true;
    }

private:
    static StoredTensor take(Parts& parts, const std::string& part, const std::string& module)
    {
        auto node = parts.extract(part);
        if (!node)
            fail("the adapter has no {} for {}, which its settings or its other tensors call for.", part,
                 module);
        return node.mapped();
    }

    /// A is [experts × rank, inputs], and B is [outputs, rank × experts]. Their shapes tell which stack it
    /// is.
    bool addStack(const std::string& experts, Parts& parts)
    {
        const StoredTensor down = take(parts, "lora_A.weight", experts);
        const StoredTensor up = take(parts, "lora_B.weight", experts);
        const std::string scope = plainName(experts, m_base);
        const auto nameOf = [&](std::int64_t expert, const char* part) {
            return formatted("{}{}.{}.weight", scope, expert, part);
        };
        std::int64_t count = 0;
        while (m_tensors.contains(nameOf(count, "down_proj")))
            ++count;
        const bool sound = count > 0 && down.shape.size() == 2 && up.shape.size() == 2 && parts.empty();
        const bool last =
            sound && m_tensors.at(nameOf(0, "down_proj")).shape == std::vector{up.shape[0], down.shape[1]};
        const std::string stack = experts + (last ? ".down_proj" : ".gate_up_proj");
        const std::int64_t rank = m_settings.rank(stack);
        if (!sound || !m_settings.selectsParameter(stack) || down.shape[0] != rank * count ||
            up.shape[1] != rank * count ||
            std::ranges::any_of(std::views::iota(std::int64_t{0}, count), [&](std::int64_t expert) {
                return !m_tensors.contains(nameOf(expert, "gate_proj")) ||
                       !m_tensors.contains(nameOf(expert, "up_proj"));
            }))
            fail({Remedy::Setting::Base, "the model that the adapter was trained on"},
                 "{}: \"{}\" does not fit the base model's experts.", down.source->name(), down.name);

        const std::vector<const char*> matrices =
            last ? std::vector{"down_proj"} : std::vector{"gate_proj", "up_proj"};
        const std::int64_t rows = up.shape[0] / std::ssize(matrices);
        const bool alternating = !last && m_base.stacksInterleaved;
        for (std::int64_t expert = 0; expert < count; ++expert) {
            const StoredTensor ownDown = decodedTensor(
                {down}, {rank, down.shape[1]}, [=](std::int64_t first, std::int64_t some, float* out) {
                    readFloats(down, (expert * rank + first) * down.shape[1], some * down.shape[1], out);
                });
            for (std::int64_t half = 0; half < std::ssize(matrices); ++half) {
                const StoredTensor ownUp =
                    decodedTensor({up}, {rows, rank}, [=](std::int64_t first, std::int64_t some, float* out) {
                        std::vector<float> all(rank * count);
                        for (std::int64_t row = first; row < first + some; ++row) {
                            readFloats(up, (alternating ? 2 * row + half : half * rows + row) * rank * count,
                                       rank * count, all.data());
                            for (std::int64_t column = 0; column < rank; ++column)
                                *out++ = all[column * count + expert];
                        }
                    });
                const std::string name = nameOf(expert, matrices[half]);
                StoredTensor& matrix = m_tensors[name];
                m_updated[name] = {matrix, m_merge(matrix, {ownUp, ownDown, m_settings.scale(stack)})};
                matrix = m_updated[name].second;
            }
        }
        return true;
    }

    /// An embedding, like GPT-2's matrices, is stored as [inputs, outputs].
    void update(const std::string& module, const std::string& name, Parts& parts, bool turned)
    {
        const bool embedding = parts.contains("lora_embedding_A");
        LowRank update{take(parts, embedding ? "lora_embedding_B" : "lora_B.weight", module),
                       take(parts, embedding ? "lora_embedding_A" : "lora_A.weight", module),
                       m_settings.scale(module)};
        if (m_settings.dora())
            update.lengths = take(parts, "lora_magnitude_vector", module);
        StoredTensor& matrix = m_tensors.at(name + "weight");
        if (update.down.shape.size() != 2 || matrix.shape.size() != 2 ||
            update.down.shape[0] != m_settings.rank(module))
            fail("{}: \"{}\" is {}, but adapter_config.json gives it the rank {}. Check that the two belong "
                 "together.",
                 update.down.source->name(), update.down.name, describeShape(update.down.shape),
                 m_settings.rank(module));
        const auto with = [&](const LowRank& change) {
            return turned || embedding ? transposed(m_merge(transposed(matrix), change))
                                       : m_merge(matrix, change);
        };
        m_updated[name + "weight"] = {matrix, with({update.up, update.down, update.scale})};
        matrix = with(update);
        if (auto node = parts.extract("lora_B.bias"))
            addBias(name + "bias", node.mapped(), static_cast<float>(update.scale));
    }

    void addBias(const std::string& name, const StoredTensor& extra, float scale)
    {
        if (!m_tensors.contains(name) || m_tensors.at(name).shape != extra.shape || extra.shape.size() != 1)
            fail("{}: \"lora_bias\" adds \"{}\" to a bias that the base model does not have, which is not "
                 "implemented.",
                 extra.source->name(), extra.name);
        StoredTensor& bias = m_tensors.at(name);
        bias = decodedTensor(
            {bias, extra}, bias.shape,
            [own = bias, extra, scale](std::int64_t /*first*/, std::int64_t /*rows*/, float* out) {
                std::ranges::transform(readFloats(own), readFloats(extra), out,
                                       [&](float value, float more) { return value + scale * more; });
            });
    }

    Checkpoint& m_tensors;
    const Architecture& m_base;
    const AdapterSettings& m_settings;
    Merger m_merge;
    std::map<std::string, std::pair<StoredTensor, StoredTensor>> m_updated;
};

} // namespace

std::optional<std::int64_t> vocabularyOf(const Checkpoint& adapter, const Architecture& base)
{
    for (const auto& [module, parts] : modulesOf(adapter)) {
        if (plainName(module, base) == base.embedding.tokens + '.' && parts.contains("weight") &&
            parts.at("weight").shape.size() == 2)
            return parts.at("weight").shape[0];
    }
    return std::nullopt;
}

Checkpoint withAdapter(const Checkpoint& stored, const Architecture& base, const Checkpoint& adapter,
                       const AdapterSettings& settings, std::vector<std::string>& notes)
{
    Checkpoint tensors = withPlainNames(stored, base, notes);
    const std::map<std::string, Parts> modules = modulesOf(adapter);
    Merge merge(tensors, base, settings);
    std::vector<std::string> unused;
    bool hasOwnHead = false;
    for (const auto& [module, parts] : modules) {
        hasOwnHead |= plainName(module, base) == "lm_head.";
        if (!merge.add(module, parts))
            unused.push_back(module);
    }
    if (unused.size() == modules.size())
        fail({Remedy::Setting::Base, "the model that the adapter was trained on"},
             "none of the adapter's tensors belongs to the base model's text layers.");
    if (!unused.empty())
        notes.push_back(formatted("{} of the adapter's {} modules were left out, such as {}: they are "
                                  "outside the text model, or its settings do not select them.",
                                  unused.size(), modules.size(), unused.front()));

    // An update to a tied embedding leaves the output matrix as it was, as in training, unless it was told
    // otherwise.
    const auto embedding = tensors.find(base.embedding.tokens + ".weight");
    if (const auto head = tensors.find("lm_head.weight");
        head != tensors.end() && embedding != tensors.end() && !hasOwnHead && base.head.tied &&
        (settings.tiesWeights() || head->second.shape != embedding->second.shape))
        head->second = embedding->second;
    return tensors;
}

// With Δ the update and W the weights, less the original ones, c = ⟨W, Δ⟩ / ⟨Δ, Δ⟩ is near 1 if they hold it,
// and near 0 if not. Its error is that of a projection of W on a random direction.
std::optional<bool> isMergedInto(const Checkpoint& stored, const Checkpoint& original,
                                 const Architecture& base, const Checkpoint& adapter,
                                 const AdapterSettings& settings, const Job& job)
{
    std::vector<std::string> notes;
    Checkpoint tensors = withPlainNames(stored, base, notes);
    const Checkpoint earlier = original.empty() ? original : withPlainNames(original, base, notes);
    Merge merge(tensors, base, settings);
    for (const auto& [module, parts] : modulesOf(adapter))
        merge.add(module, parts);
    constexpr std::int64_t mostValues = 20'000'000;
    const std::int64_t each = mostValues / std::max<std::int64_t>(1, std::ssize(merge.updated()));
    double along = 0;
    double length = 0;
    double variance = 0;
    for (const auto& [name, versions] : merge.updated()) {
        job.check();
        const auto& [matrix, changed] = versions;
        const auto startOf = [&](const StoredTensor& tensor) {
            std::vector<float> values(std::min(each, tensor.elements()));
            readFloats(tensor, 0, std::ssize(values), values.data());
            return values;
        };
        const std::vector<float> now = startOf(matrix);
        const std::vector<float> after = startOf(changed);
        const bool known = earlier.contains(name) && earlier.at(name).shape == matrix.shape;
        const std::vector<float> before = known ? startOf(earlier.at(name)) : std::vector<float>(now.size());
        double changes = 0;
        double weights = 0;
        for (std::size_t at = 0; at < now.size(); ++at) {
            const double change = after[at] - now[at];
            const double product = change * (now[at] - before[at]);
            along += product;
            variance += product * product;
            changes += change * change;
            weights += double{now[at]} * now[at];
        }
        // DoRA scales the sum back to about the matrix's own length.
        length +=
            settings.dora() && changes > 0 ? changes * std::sqrt(weights / (weights + changes)) : changes;
    }
    if (length == 0)
        return false;
    // Training also leans an update towards its weights a little. The odds must be a thousand to one.
    constexpr double lean = 0.15;
    const double logOdds = (along / length - 0.5) / (variance / length / length + lean * lean);
    return std::abs(logOdds) < std::log(1000.0) ? std::nullopt : std::optional(logOdds > 0);
}

} // namespace ga
