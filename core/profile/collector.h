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
/// double; then they are divided through, and only fp32 curves stay. In one pass one layer is open at a time.
/// If the run goes in rounds or parts, all of them are, until the last.
class Collector {
public:
    /// `outline` has the model, the whole input and the run, and must outlive this object.
    explicit Collector(const Profile& outline);

    /// Starts from the curves of the input's first sequences.
    void resume(const Profile& earlier);

    /// The weights that the anchored curve is made of, for every sequence.
    const std::vector<Tap>& taps() const { return m_taps; }
    /// `layer` is the model's own number. Its sequences come in order.
    void add(int layer, int sequence, const AttentionSums& sums);
    /// Appends a layer to `profile`, whose input is the sequences that this layer has had.
    void close(int layer, Profile& profile);
    /// Call once `profile` has every layer.
    void finish(Profile& profile) const;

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
    /// Makes room for what every profile has.
    OpenLayer& opened(int layer);
    LayerCurves curvesOf(const OpenLayer& layer, const Input& input);
    const TokenKinds& kindsOf(const Input& input);

    const Profile& m_profile;
    std::size_t m_sequences, m_distances, m_bins;
    Anchors m_anchors;
    std::vector<Tap> m_taps;
    std::vector<std::size_t> m_tapDistances; ///< which anchored distance each tap belongs to
    std::vector<int> m_binOf, m_binSizes;
    std::vector<double> m_sequencePairs; ///< [B, D], summed over all heads so far
    std::map<int, OpenLayer> m_open;
    std::map<int, TokenKinds> m_kinds; ///< of so many first sequences
};

} // namespace ga
