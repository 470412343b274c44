#include "core/checkpoint/adapter/low_rank.h"

#include "core/base/error.h"
#include "core/base/limits.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace ga {
namespace {

/// The same update, in the order in which the matrix lies.
struct Plan {
    StoredTensor matrix;
    LowRank update;
    bool turned = false; ///< the rows are the inputs
};

/// At -O2, GCC vectorises only a loop whose length it knows.
void addScaled(float* __restrict out, const float* __restrict row, float factor, std::int64_t count)
{
    constexpr int block = 32;
    std::int64_t done = 0;
    for (; done + block <= count; done += block) {
        for (std::int64_t i = 0; i < block; ++i)
            out[done + i] += factor * row[done + i];
    }
    for (; done < count; ++done)
        out[done] += factor * row[done];
}

} // namespace

struct Merger::Loaded {
    explicit Loaded(const Plan& plan)
        : left(readFloats(plan.turned ? transposed(plan.update.down) : plan.update.up)),
          right(readFloats(plan.turned ? transposed(plan.update.up) : plan.update.down))
    {
        for (float& value : left)
            value *= static_cast<float>(plan.update.scale);
        if (!plan.update.lengths)
            return;
        lengths = readFloats(*plan.update.lengths);
        if (!plan.turned)
            return;
        // An output is a column here, so its length takes a pass over the whole matrix.
        std::vector<double> squares(lengths.size());
        std::vector<float> row(lengths.size());
        for (std::int64_t index = 0; index < plan.matrix.shape[0]; ++index) {
            sum(plan, index, 1, row.data());
            for (std::size_t column = 0; column < row.size(); ++column)
                squares[column] += double{row[column]} * row[column];
        }
        for (std::size_t column = 0; column < row.size(); ++column)
            lengths[column] /= static_cast<float>(std::sqrt(squares[column]));
    }

    void sum(const Plan& plan, std::int64_t first, std::int64_t rows, float* out) const
    {
        const std::int64_t columns = plan.matrix.shape[1];
        const std::int64_t rank = plan.update.down.shape[0];
        readFloats(plan.matrix, first * columns, rows * columns, out);
        for (std::int64_t k = 0; k < rank; ++k) {
            for (std::int64_t row = 0; row < rows; ++row)
                addScaled(out + row * columns, &right[k * columns], left[(first + row) * rank + k], columns);
        }
    }

    void decode(const Plan& plan, std::int64_t first, std::int64_t rows, float* out) const
    {
        sum(plan, first, rows, out);
        const std::int64_t columns = plan.matrix.shape[1];
        for (std::int64_t row = first; !lengths.empty() && row < first + rows; ++row, out += columns) {
            const double squares = std::inner_product(out, out + columns, out, 0.0);
            const float factor = plan.turned ? 0 : lengths[row] / static_cast<float>(std::sqrt(squares));
            for (std::int64_t column = 0; column < columns; ++column)
                out[column] *= plan.turned ? lengths[column] : factor;
        }
    }

    std::vector<float> left;    ///< [rows, rank], with the scale in it
    std::vector<float> right;   ///< [rank, columns]
    std::vector<float> lengths; ///< if turned, already divided by those of W′
};

Merger::Merger() : m_last(std::make_shared<LastLoaded<Loaded>>()) {}

StoredTensor Merger::operator()(const StoredTensor& matrix, const LowRank& update) const
{
    const auto& [up, down, scale, lengths] = update;
    if (up.shape.size() != 2 || down.shape.size() != 2 || up.shape[1] != down.shape[0] ||
        down.elements() == 0 || up.elements() == 0 ||
        matrix.shape != std::vector{up.shape[0], down.shape[1]} ||
        (lengths && lengths->elements() != up.shape[0]))
        fail({Remedy::Setting::Base, "the model that the adapter was trained on"},
             "{}: \"{}\" ({}, times {}) does not fit the base model's \"{}\" ({}).", up.source->name(),
             up.name, describeShape(up.shape), describeShape(down.shape), matrix.name,
             describeShape(matrix.shape));
    if (down.shape[0] > limits::adapterRank)
        fail("{}: the rank of \"{}\" is past the limit of {}.", up.source->name(), up.name,
             limits::adapterRank);

    const bool turned = isTransposed(matrix);
    const auto plan =
        std::make_shared<const Plan>(Plan{turned ? transposed(matrix) : matrix, update, turned});
    const StoredTensor merged =
        decodedTensor({plan->matrix, up, down}, plan->matrix.shape,
                      [plan, last = m_last](std::int64_t first, std::int64_t rows, float* out) {
                          last->get(plan, [&] { return Loaded(*plan); })->decode(*plan, first, rows, out);
                      });
    return turned ? transposed(merged) : merged;
}

} // namespace ga
