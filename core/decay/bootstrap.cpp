#include "core/decay/bootstrap.h"

#include "core/base/random.h"
#include "core/decay/line.h"
#include "core/decay/quantiles.h"

#include <Eigen/Core>

#include <algorithm>
#include <map>

namespace ga {
namespace {

constexpr int resamples = 2000;
constexpr std::uint64_t seed = 0;

using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

struct LogPoints {
    std::vector<double> x;
    std::vector<double> y;

    void add(double logDistance, double logAttention)
    {
        x.push_back(logDistance);
        y.push_back(logAttention);
    }
};

LogPoints logPointsOf(const Fit& fit)
{
    LogPoints points;
    for (const CurvePoint& point : fit.points)
        points.add(std::log(point.distance), std::log(point.attention));
    return points;
}

Interval middleOf(const std::vector<double>& gammas)
{
    return {quantile(gammas, 0.025), quantile(gammas, 0.975)};
}

/// A slope is linear in y: this is how much it gains when all points of a column rise by 1.
Eigen::VectorXf leverageOf(const std::vector<double>& x, std::span<const int> columnOf, Eigen::Index columns)
{
    const Eigen::Map<const Eigen::ArrayXd> xs(x.data(), std::ssize(x));
    const double mean = xs.mean();
    const double spread = (xs - mean).square().sum();
    Eigen::VectorXd leverage = Eigen::VectorXd::Zero(columns);
    for (std::size_t i = 0; i < x.size(); ++i)
        leverage[columnOf[i]] += (x[i] - mean) / spread;
    return leverage.cast<float>();
}

} // namespace

Interval pointInterval(const Fit& fit)
{
    if (!fit.valid())
        return {};
    const LogPoints all = logPointsOf(fit);
    const auto count = static_cast<int>(all.x.size());
    LogPoints drawn = all;
    Random random(seed);
    std::vector<double> gammas;
    for (int resample = 0; resample < resamples; ++resample) {
        bool varied = false;
        for (int i = 0; i < count; ++i) {
            const int pick = random.below(count);
            drawn.x[i] = all.x[pick];
            drawn.y[i] = all.y[pick];
            varied = varied || drawn.x[i] != drawn.x[0];
        }
        if (varied)
            gammas.push_back(fitLine(momentsOf(drawn.x, drawn.y), 2).gamma);
    }
    return middleOf(gammas);
}

SequenceBootstrap::SequenceBootstrap(int sequences) : m_sequences(sequences)
{
    Random random(seed);
    std::map<std::vector<int>, int> rowOfCounts;
    for (int resample = 0; resample < resamples; ++resample) {
        std::vector<int> counts(sequences);
        for (int i = 0; i < sequences; ++i)
            ++counts[random.below(sequences)];
        const auto [entry, added] = rowOfCounts.emplace(counts, static_cast<int>(rowOfCounts.size()));
        m_rows.push_back(entry->second);
        for (int i = 0; added && i < sequences; ++i)
            m_shares.push_back(static_cast<float>(counts[i]) / static_cast<float>(sequences));
    }
}

Interval SequenceBootstrap::interval(const Fit& fit, std::span<const int> columnOf,
                                     std::span<const float> values) const
{
    if (!fit.valid() || m_sequences < 2)
        return {};
    const Eigen::Index columns = std::ssize(values) / m_sequences;
    const Eigen::Map<const Matrix> measured(values.data(), m_sequences, columns);
    const Eigen::Map<const Matrix> shares(m_shares.data(), std::ssize(m_shares) / m_sequences, m_sequences);

    // Columns that no point follows stay at 1, so that they add nothing.
    Matrix ratios = Matrix::Ones(m_sequences, columns);
    std::vector<bool> done(columns);
    for (const int column : columnOf) {
        const float mean = done[column] ? 0 : measured.col(column).mean();
        if (mean > 0)
            ratios.col(column) = measured.col(column) / mean;
        done[column] = true;
    }
    const Matrix logScales = Matrix(shares * ratios).array().log();

    const LogPoints points = logPointsOf(fit);
    const Eigen::VectorXf gains = logScales * leverageOf(points.x, columnOf, columns);
    const double logFloor = std::log(attentionFloor);
    const double headroom = *std::ranges::min_element(points.y) - logFloor;
    std::vector<double> distinct;
    for (Eigen::Index row = 0; row < logScales.rows(); ++row) {
        if (logScales.row(row).minCoeff() > -headroom) {
            distinct.push_back(fit.gamma - gains[row]);
            continue;
        }
        // Some point may have sunk to the floor, and then this resample is fitted without it.
        LogPoints kept;
        for (std::size_t i = 0; i < points.x.size(); ++i) {
            const double y = points.y[i] + logScales(row, columnOf[i]);
            if (y > logFloor)
                kept.add(points.x[i], y);
        }
        distinct.push_back(fitLine(momentsOf(kept.x, kept.y), minimumPoints).gamma);
    }

    std::vector<double> gammas;
    gammas.reserve(resamples);
    for (const int row : m_rows)
        gammas.push_back(distinct[row]);
    return middleOf(gammas);
}

} // namespace ga
