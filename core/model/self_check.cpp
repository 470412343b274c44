#include "core/model/self_check.h"

#include "core/base/error.h"
#include "core/base/random.h"
#include "core/model/engine.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace ga {
namespace {

constexpr int tokens = 70;
constexpr int heads = 4;
constexpr int headSize = 16;
constexpr int width = heads * headSize;

struct NamedValues {
    const char* name;
    std::vector<float> values;
};

std::vector<NamedValues> runSmallLayer(const Backend& backend)
{
    Random random(1);
    const auto drawn = [&](int count) {
        std::vector<float> values(count);
        std::ranges::generate(values, [&] { return static_cast<float>(random.unit() - 0.5); });
        return values;
    };
    const auto filled = [&](int columns) {
        Buffer buffer = backend.allocate(tokens, columns);
        backend.upload(drawn(tokens * columns).data(), buffer.matrix);
        return buffer;
    };
    std::vector<NamedValues> results;
    const auto keep = [&](const char* name, const Buffer& buffer) {
        results.push_back({name, std::vector<float>(buffer.matrix.size())});
        backend.download(buffer.matrix, results.back().values.data());
    };

    const Buffer hidden = filled(width);
    backend.normalise({width, true, 1e-5F, drawn(width), drawn(width)}, hidden.matrix, hidden.matrix,
                      Combine::Replace);
    keep("norm", hidden);

    const Buffer queries = filled(width);
    std::vector<float> weights = drawn(width * width);
    backend.prepare({{weights.data(), width, width}, false, drawn(width)})
        ->apply(hidden.matrix, queries.matrix, {Activation::Silu});
    keep("matrix product", queries);

    backend.rotate(queries.matrix, headSize, 0, filled(headSize).matrix, false);
    backend.clamp(queries.matrix, 0.5F);
    keep("rotation", queries);

    const Buffer keys = filled(width / 2);
    const Buffer values = filled(width / 2);
    const Buffer mixed = filled(width);
    const AttentionSums sums =
        backend.attend({queries.matrix, keys.matrix, values.matrix, mixed.matrix, heads, false, 4}, {});
    keep("attention", mixed);
    results.push_back({"sum by distance", {sums.distance.begin(), sums.distance.end()}});
    results.push_back({"sink mass", sums.sink});
    results.push_back({"entropy", sums.entropy});

    // Every query is drawn to one key, in a sequence long enough to judge it.
    constexpr int judged = 120;
    std::vector<float> marked(judged);
    marked[5] = 2;
    const Buffer ones = uploaded(backend, std::vector<float>(judged, 1), judged);
    const Buffer markedKeys = uploaded(backend, marked, judged);
    const AttentionSums apart = backend.attend(
        {.queries = ones.matrix, .keys = markedKeys.matrix, .heads = 1, .findsSinks = true}, {});
    results.push_back({"search for sinks", apart.furtherSink});

    backend.convolve({3, drawn(3 * width), drawn(width), Activation::Silu}, mixed.matrix, queries.matrix);
    backend.multiply(queries.matrix, hidden.matrix);
    keep("convolution", queries);

    const std::vector<float> logDecays(std::size_t{tokens} * heads, -0.2F);
    backend.recur({values.matrix, keys.matrix, queries.matrix, mixed.matrix, heads, heads / 2, true,
                   logDecays, drawn(tokens * heads), drawn(heads)},
                  {});
    keep("recurrence", mixed);

    const std::vector<int> rows{5, 0, 63};
    backend.gather(mixed.matrix, rows, queries.matrix.slice(0, 3));
    backend.scatter(queries.matrix.slice(0, 3), rows, drawn(3), hidden.matrix);
    keep("routing to experts", hidden);
    return results;
}

} // namespace

void selfCheck(const Backend& candidate, const Backend& trusted)
{
    // Sums in another order differ by about 1e-6, and products in TF32 by about 1e-3.
    const auto agree = [](float one, float other) {
        return std::abs(one - other) <= 5e-5F * (1 + std::abs(other));
    };
    const std::vector<NamedValues> results = runSmallLayer(candidate);
    const std::vector<NamedValues> expected = runSmallLayer(trusted);
    for (std::size_t index = 0; index < results.size(); ++index) {
        if (!std::ranges::equal(results[index].values, expected[index].values, agree))
            fail("its {} differs from the CPU's.", results[index].name);
    }
}

void checkRounding(const Backend& candidate, const Backend& trusted)
{
    const auto productOn = [](const Backend& backend) {
        Random random(2);
        std::vector<float> values(std::size_t{width} * width);
        std::ranges::generate(values, [&] { return static_cast<float>(random.below(128)); });
        const Buffer out = backend.allocate(width, width);
        backend.prepare({{values.data(), width, width}})
            ->apply(uploaded(backend, values, width).matrix, out.matrix, {});
        backend.download(out.matrix, values.data());
        return values;
    };
    if (productOn(candidate) != productOn(trusted))
        fail("it rounds the sums of a matrix product.");
}

} // namespace ga
