#include "core/model/language_head.h"

#include "core/base/error.h"
#include "core/model/mlp.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace ga {
namespace {

/// A prediction that has seen only part of the vocabulary.
struct Answer {
    const LogitRequest* request = nullptr;
    NextToken* prediction = nullptr;
    float top = -std::numeric_limits<float>::infinity();
    double sum = 0; ///< of exp(logit − top)
    double gap =
        0; ///< the mean, under the distribution that it is set against, of that one's logit less its own

    /// `others` are the logits of the request's `against`, if it has one.
    void take(std::span<float> logits, std::span<float> others, int firstToken, float cap)
    {
        for (const std::span<float> capped : {logits, others}) {
            for (float& logit : cap > 0 ? capped : std::span<float>())
                logit = cap * std::tanh(logit / cap);
        }
        // These reductions may regroup, so no step waits for the one before.
        const float best =
            std::reduce(logits.begin(), logits.end(), top, [](float a, float b) { return a > b ? a : b; });
        if (best > top) {
            sum *= std::exp(top - best);
            top = best;
            prediction->likeliest =
                firstToken + static_cast<int>(std::ranges::find(logits, best) - logits.begin());
        }
        sum += std::transform_reduce(logits.begin(), logits.end(), 0.0, std::plus(),
                                     [best](float logit) { return double{std::exp(logit - best)}; });
        prediction->logNormaliser = top + std::log(sum);
        for (std::size_t index = 0; index < request->tokens.size(); ++index) {
            if (const int at = request->tokens[index] - firstToken; at >= 0 && at < std::ssize(logits))
                prediction->logits[index] = logits[at];
        }
        if (!request->against)
            return;
        const double normaliser = request->against->logNormaliser;
        for (std::size_t index = 0; index < logits.size(); ++index)
            gap += std::exp(static_cast<float>(others[index] - normaliser)) * (others[index] - logits[index]);
        prediction->divergence = std::max(0.0, gap - normaliser + prediction->logNormaliser);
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

void keepStates(const Engine& engine, const Matrix& states, std::span<Answer> answers)
{
    for (int row = 0; row < states.rows; ++row) {
        std::vector<float>& state = answers[row].prediction->state;
        state.resize(states.columns);
        engine.backend.download(states.slice(row, 1), state.data());
    }
}

/// Those that the answers are set against, as far as the last that has one. Nothing if none has.
Buffer earlierStates(const Engine& engine, std::span<const Answer> answers, std::size_t size)
{
    std::vector<float> states;
    for (std::size_t row = 0; row < answers.size(); ++row) {
        if (const NextToken* against = answers[row].request->against) {
            if (against->state.size() != size)
                fail("an answer can be set only against one of the same model that has kept its state.");
            states.resize(row * size);
            states.insert(states.end(), against->state.begin(), against->state.end());
        }
    }
    return states.empty() ? Buffer()
                          : uploaded(engine.backend, states, static_cast<int>(states.size() / size));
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
    if (batch.pass.keepsStates)
        keepStates(engine, states.matrix, answers);
    const Buffer earlier = earlierStates(engine, answers, states.matrix.columns);
    Projection output("lm_head", states.matrix.columns, vocabulary, architecture.head.bias);
    output.scale = architecture.head.scale;
    const Buffer logits = engine.backend.allocate(std::min(mlpTokens, states.matrix.rows), vocabularySlice);
    std::vector<float> copy(logits.matrix.size());
    std::vector<float> others(earlier.memory ? copy.size() : 0);
    forEachBlock(vocabulary, vocabularySlice, [&](int firstToken, int tokens) {
        progress.report("Predicting", static_cast<double>(firstToken) / vocabulary);
        const LoadedLinear linear(engine, Weights::base, output.part(firstToken, tokens));
        forEachBlock(states.matrix.rows, mlpTokens, [&](int first, int count) {
            const auto score = [&](const Matrix& from, std::vector<float>& to) {
                const Matrix block{logits.matrix.data, from.rows, tokens};
                linear(from, block);
                checkActivations(engine.backend.isFinite(block), architecture.facts.layers - 1);
                engine.backend.download(block, to.data());
            };
            score(states.matrix.slice(first, count), copy);
            const int paired = std::clamp(earlier.matrix.rows - first, 0, count);
            if (paired > 0)
                score(earlier.matrix.slice(first, paired), others);
            const auto rowOf = [&](std::vector<float>& all, int row) {
                return std::span(all).subspan(static_cast<std::size_t>(row) * tokens, tokens);
            };
#pragma omp parallel for
            for (int row = 0; row < count; ++row)
                answers[first + row].take(rowOf(copy, row),
                                          row < paired ? rowOf(others, row) : std::span<float>(), firstToken,
                                          cap);
        });
    });
    engine.weights.checkUnchanged();
}

} // namespace ga
