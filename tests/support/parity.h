#pragma once

#include "core/model/model.h"
#include "core/profile/pipeline.h"

#include <QStringList>

#include <filesystem>

/// Comparisons with what tests/oracle/answers.py wrote into a model's folder.
namespace ga::test {

/// What a plan of the model would say. `path` is its folder, its config or its GGUF file.
ModelFacts factsIn(const std::filesystem::path& path);
Model modelIn(const std::filesystem::path& folder, const EngineOptions& options);

/// A request for the folder's model on its ids.txt, on the CPU, and for its curves alone.
ProfileRequest oracleRequest(const std::filesystem::path& folder);

/// The tokens that such a request reads.
Input oracleInput(const std::filesystem::path& folder, const std::filesystem::path& model = {});

/// The output matrix's logits, [sequences, positions, vocabulary].
std::vector<float> allLogits(Model& model, const Input& input, const Intervention* intervention = nullptr);
double largestDifference(const std::vector<float>& ours, const std::vector<float>& theirs);

/// Says where a model differs from the curves and the logits in `folder`; empty if it does not.
QString mismatch(const ModelReference& model, const std::filesystem::path& folder);

/// The least ε for which |ours − reference| ≤ ε · reference + 1e-9 at every point of every head's curve.
double curveError(const Profile& profile, const std::filesystem::path& folder);

/// Names each fit or statistic that differs from the reference's by more than `tolerance`, relatively
/// if it is above 1.
QStringList differences(const Profile& profile, const std::filesystem::path& folder, double tolerance);

} // namespace ga::test
