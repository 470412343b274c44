#pragma once

#include "core/checkpoint/checkpoint.h"
#include "core/model/backend.h"

namespace ga {

/// A checkpoint that has been checked against an architecture, and is read a piece at a time.
/// A `layer` of `base` means the tensors outside the layers.
class Weights {
public:
    static constexpr int base = -1;

    /// Fails if a tensor is missing or misshapen, or if a layer has one that the architecture has no use for.
    /// `origin` is what messages call the model.
    Weights(std::string origin, const Checkpoint& stored, const Architecture& architecture,
            std::vector<std::string>& notes);

    /// The checkpoint has more layers than the config names.
    bool hasSpareLayers() const;
    bool hasLanguageHead() const;
    /// Fails if the checkpoint was saved without the matrix that predicts tokens.
    void checkLanguageHead() const;
    void checkUnchanged() const { ga::checkUnchanged(m_tensors); }

    /// The matrix is valid until the next call. With `unread`, it has no data unless it is transposed.
    LinearWeights linear(int layer, const Projection& projection, const Job& job, bool unread = false);
    /// Nothing if `name` is empty.
    std::optional<Norm> norm(int layer, const std::string& name, int size) const;
    /// A small tensor, under its whole name.
    std::vector<float> values(int layer, const std::string& name) const;
    /// The channels `first` … `first + count − 1`.
    Filter filter(int layer, const Taps& taps, int first, int count) const;
    /// Reads one row of an embedding table.
    void row(const std::string& table, int index, float* out) const;

    /// Starts to fetch what is going to be read, from the disk or the Hub. The layer `base` is the output
    /// matrix.
    Holds holdLayer(int layer) const;
    /// `tokens` marks the rows that are needed.
    Holds holdEmbedding(const std::vector<bool>& tokens) const;

private:
    using Shape = std::vector<std::int64_t>;

    std::string scope(int layer) const;
    const StoredTensor& find(const std::string& name, const Shape& shape) const;
    Shape shapeOf(int layer, const Projection& projection) const;
    void checkEmbedding() const;
    void checkLayer(int index) const;
    /// Reads all rows into memory.
    void stage(LinearWeights& weights);
    void read(int layer, const StoredTensor& tensor, std::int64_t first, std::int64_t count,
              float* out) const;

    std::string m_origin;
    const Architecture& m_architecture;
    Checkpoint m_tensors;
    std::shared_ptr<void> m_staging;
    std::int64_t m_stagingSize = 0;
};

} // namespace ga
