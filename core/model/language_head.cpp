#include "core/model/language_head.h"

#include "core/model/mlp.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ga {
namespace {

/// A prediction that has seen only part of the vocabulary.
struct Answer {
    const LogitRequest* request = nullptr;
    NextToken* prediction = nullptr;
    float top = -std::numeric_limits<float>::infinity();
    double sum = 0; ///< of exp(logit − top)

    void take(std::span<float> logits, int firstToken, float cap)
    {
        for (float& logit : cap > 0 ? logits : std::span<float>())
            logit = cap * std::tanh(logit / cap);
        if (const auto best = std::ranges::max_element(logits); *best > top) {
            sum *= std::exp(top - *best);
            top = *best;
            prediction->likeliest = firstToken + static_cast<int>(best - logits.begin());
        }
        for (const float logit : logits)
            sum += std::exp(logit - top);
        prediction->logNormaliser = top + std::log(sum);
        for (std::size_t index = 0; index < request->tokens.size(); ++index) {
            if (const int at = request->tokens[index] - firstToken; at >= 0 && at < std::ssize(logits))
                prediction->logits[index] = logits[at];
        }
    }
};

/// What the output matrix reads, for the given rows of the batch.
Buffer finalStates(const Engine& engine, const Batch& batch, const std::vector<int>& rows)
{
    const LanguageHead& head = engine.architecture.head;
    Buffer states = engine.backend.allocate(static_cast<int>(rows.size()), batch.hidden.columns);
    engine.backend.gather(batch.hidden, rows, states.matrix);
    if (const auto norm = engine.weights.norm(Weights::base, head.norm, batch.hidden.columns))
        engine.backend.normalise(*norm, states.matrix, states.matrix, Combine::Replace);
    if (!head.narrow)
        return states;
    Buffer narrow = engine.backend.allocate(states.matrix.rows, head.narrow->outputs);
    LoadedLinear(engine, Weights::base, *head.narrow)(states.matrix, narrow.matrix);
    return narrow;
}

} // namespace

void readNextTokens(const Engine& engine, const Batch& batch, NextTokens& nextTokens, const Job& progress)
{
    std::vector<int> rows;
    std::vector<Answer> answers;
    for (int index = 0; index < batch.size(); ++index) {
        const std::vector<LogitRequest>& requests = batch.sequence(index).logitRequests;
        NextToken* prediction = nextTokens.emplace_back(requests.size()).data();
        for (const LogitRequest& request : requests) {
            prediction->logits.resize(request.tokens.size());
            rows.push_back(batch.starts[index] + request.position);
            answers.push_back({&request, prediction++});
        }
    }
    if (rows.empty())
        return;

    const Architecture& architecture = engine.architecture;
    const int vocabulary = architecture.facts.vocabulary;
    const auto cap = static_cast<float>(architecture.head.cap);
    const Buffer states = finalStates(engine, batch, rows);
    Projection output("lm_head", states.matrix.columns, vocabulary, architecture.head.bias);
    output.scale = architecture.head.scale;
    const Buffer logits = engine.backend.allocate(std::min(mlpTokens, states.matrix.rows), vocabularySlice);
    std::vector<float> copy(logits.matrix.size());
    forEachBlock(vocabulary, vocabularySlice, [&](int firstToken, int tokens) {
        progress.report("Predicting", static_cast<double>(firstToken) / vocabulary);
        const LoadedLinear linear(engine, Weights::base, output.part(firstToken, tokens));
        forEachBlock(states.matrix.rows, mlpTokens, [&](int first, int count) {
            const Matrix block{logits.matrix.data, count, tokens};
            linear(states.matrix.slice(first, count), block);
            checkActivations(engine.backend.isFinite(block), architecture.facts.layers - 1);
            engine.backend.download(block, copy.data());
#pragma omp parallel for
            for (int row = 0; row < count; ++row)
                answers[first + row].take(
                    std::span(copy).subspan(static_cast<std::size_t>(row) * tokens, tokens), firstToken, cap);
        });
    });
    engine.weights.checkUnchanged();
}

} // namespace ga
