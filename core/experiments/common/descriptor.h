#pragma once

#include "core/base/json.h"
#include "core/experiments/common/command.h"
#include "core/experiments/common/experiment.h"

namespace ga {

/// All that makes an experiment. Its command, its tab and its saved results follow from this.
/// `Result` has a member `provenance`.
template <typename Request, typename Result>
struct Descriptor {
    ExperimentWords words;
    Settings (*settings)(Request&);
    Result (*run)(const Request&, const Job&);
    /// How long `run` will take, from the model's config. Fails if that shows that it would be refused.
    double (*seconds)(const Request&, const Job&);
    /// The result's own keys. What is written in one release must be read by all later ones.
    void (*write)(json::object& root, const Result&);
    /// Checks all that it reads, so that whatever is returned can be shown. Conclusions are drawn anew.
    Result (*read)(const JsonView& root);
    /// The sentence that a result opens with.
    std::string (*answer)(const Result&);
    /// The same in a word or two, for the model's card.
    std::string (*headline)(const Result&) = nullptr;
    /// One paragraph on what the result shows, beyond that.
    std::string (*explain)(const Result&) = nullptr;
    /// The result's numbers, the chief table first.
    std::vector<ResultTable> (*tables)(const Result&);
    /// What it recommends, as lines to paste.
    RunLines (*lines)(const Result&) = nullptr;
    /// A number for every head, which the Model page then offers. Most experiments have none.
    Field (*headField)(const Result&) = nullptr;
    /// Writes what the request wants beside the result, once that is kept, and says what it did.
    std::string (*deliver)(const Request&, const Result&) = nullptr;
};

/// A constant of this type at namespace scope adds the experiment to the program.
template <typename Request, typename Result>
class Described final : public Experiment {
public:
    explicit Described(Descriptor<Request, Result> descriptor)
        : Experiment(descriptor.words, typeid(Result)), m_descriptor(std::move(descriptor))
    {
    }

    Setup setUp() const override
    {
        const auto request = std::make_shared<Request>();
        return {m_descriptor.settings(*request),
                [this, request](const Job& job) {
                    Result result = m_descriptor.run(*request, job);
                    Request defaults;
                    result.provenance.command = commandOf(words().name, m_descriptor.settings(*request),
                                                          m_descriptor.settings(defaults));
                    return result;
                },
                [this, request](const Job& job) {
                    return m_descriptor.seconds ? m_descriptor.seconds(*request, job) : noValue;
                },
                [this, request](const ExperimentResult& result) {
                    return m_descriptor.deliver ? m_descriptor.deliver(*request, result.as<Result>()) : "";
                }};
    }

    void write(json::object& root, const ExperimentResult& result) const override
    {
        m_descriptor.write(root, result.as<Result>());
    }

    ExperimentResult read(const JsonView& root) const override { return m_descriptor.read(root); }

    std::string answer(const ExperimentResult& result) const override
    {
        return m_descriptor.answer(result.as<Result>());
    }

    std::string headline(const ExperimentResult& result) const override
    {
        return m_descriptor.headline ? m_descriptor.headline(result.as<Result>()) : "";
    }

    RunLines lines(const ExperimentResult& result) const override
    {
        return m_descriptor.lines ? m_descriptor.lines(result.as<Result>()) : RunLines();
    }

    std::string details(const ExperimentResult& result) const override
    {
        return m_descriptor.explain ? m_descriptor.explain(result.as<Result>()) : "";
    }

    std::vector<ResultTable> tables(const ExperimentResult& result) const override
    {
        return m_descriptor.tables(result.as<Result>());
    }

    std::optional<Field> headField(const ExperimentResult& result) const override
    {
        if (!m_descriptor.headField)
            return {};
        return m_descriptor.headField(result.as<Result>());
    }

private:
    Descriptor<Request, Result> m_descriptor;
};

} // namespace ga
