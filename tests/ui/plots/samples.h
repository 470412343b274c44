#pragma once

#include "core/atlas/published.h"
#include "core/profile/attention_map.h"
#include "core/profile/wording.h"
#include "tests/support/synthetic.h"

namespace ga::test {

/// A synthetic profile with its analysis.
struct Sample {
    explicit Sample(const SyntheticOptions& options = {})
        : analyzer(std::make_shared<const Profile>(syntheticProfile(options))), analysis(analyzer.fit())
    {
    }

    const Profile& profile() const { return analyzer.profile(); }
    Compared compared() const { return {profile(), analysis}; }

    Analyzer analyzer;
    Analysis analysis;
};

/// The published measurements, then one of the user's, on 30 … 500.
inline std::vector<Measurement> atlasWithMine(const std::string& name)
{
    std::vector<Measurement> all = publishedMeasurements();
    all.push_back(
        *measurementOf(syntheticProfile({.name = name, .layers = 2, .heads = 2, .length = 600}), "mine"));
    all.back().name = name;
    return all;
}

/// Each query gives half its weight to the sink, and spreads the rest as 1/(d + 1), with some roughness.
inline AttentionMap sampleMap(int count)
{
    AttentionMap map{.modelName = "sample", .layer = 5, .head = 1};
    map.weights.resize(size_t(count) * count);
    float* weights = map.weights.data();
    for (int query = 0; query < count; ++query, weights += count) {
        map.tokens.push_back(" word" + std::to_string(query));
        weights[0] = 0.5F;
        for (int key = 1; key <= query; ++key)
            weights[key] = (0.1F + 0.02F * float(key * key % 11 + query * key % 7)) / float(query - key + 1);
    }
    return map;
}

} // namespace ga::test
