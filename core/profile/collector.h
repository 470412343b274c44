#pragma once

#include "core/attention/task.h"
#include "core/profile/example_picker.h"
#include "core/profile/profile.h"

#include <map>

namespace ga {

/// Turns the sums of each layer and sequence into a profile's curves.
///
/// The kernel gives, for one layer and one sequence, each head's total weight at each distance and a few
/// numbers for each query. A layer is open from its first sequence to its last, and holds running sums in
/// double; then they are divided through, and only fp32 curves stay. Normally one layer is open at a time. If
/// the batch is split into parts, all of them are, until the last part.
class Collector {
public:
    /// `profile` must have its model, input and run. Its curves are filled in as they are completed.
    explicit Collector(Profile& profile);

    /// The weights that the anchored curve is made of, for every sequence.
    const std::vector<Tap>& taps() const { return m_taps; }
    /// `layer` is the model's own number. Returns whether that completed the layer.
    bool add(int layer, int sequence, const AttentionSums& sums);
    /// Call once every layer is complete.
    void finish();

    /// About how much memory a profile of this shape takes while it is collected and saved.
    static std::uint64_t bytesFor(const ModelFacts& model, const InputShape& shape);

private:
    struct OpenLayer {
        int number = 0;
        std::size_t heads = 0;
        LayerCurves curves;
        std::vector<double> pairs;       ///< [H, D]
        std::vector<double> left, right; ///< the same for each side of an encoder
        std::vector<double> sink, lastToken, learnedSink, furtherSink; ///< [H]
        std::vector<double> entropy;                                   ///< [H]
        std::vector<int> peaks; ///< [H, D]: how many rows peak at each distance
        std::vector<FoundSink> sinks;
        std::vector<ExamplePicker> examples; ///< [H], if the sums have glances
    };

    /// What the sums of one layer and sequence are over, once its sinks are left out.
    struct Counts {
        std::vector<int> left, right; ///< [D]: the pairs at each distance, to each side of the query
        std::vector<float> taps;      ///< each tap's share in its anchored mean
    };

    Counts countsWithout(const std::vector<int>& sinkKeys) const;
    void addHead(OpenLayer& layer, std::size_t head, std::size_t sequence, const AttentionSums& sums,
                 const Counts& counts);
    /// Adds one head's mean at each distance to `pairs`, and its bins to `binned`.
    void addCurve(const std::vector<double>& means, std::size_t head, std::size_t sequence,
                  std::vector<double>& pairs, std::vector<float>& binned) const;
    LayerCurves closed(OpenLayer layer) const;

    Profile& m_profile;
    std::size_t m_sequences, m_distances, m_bins;
    Anchors m_anchors;
    std::vector<Tap> m_taps;
    std::vector<std::size_t> m_tapDistances; ///< which anchored distance each tap belongs to
    std::vector<int> m_binOf, m_binSizes;
    std::vector<double> m_sequencePairs; ///< [B, D], summed over all heads so far
    std::map<int, OpenLayer> m_open;
    std::optional<TokenKinds> m_kinds;
};

} // namespace ga
