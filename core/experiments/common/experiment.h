#pragma once

#include "core/base/json_fwd.h"
#include "core/experiments/common/provenance.h"
#include "core/experiments/common/runtimes.h"
#include "core/experiments/common/setting.h"
#include "core/experiments/common/table.h"
#include "core/profile/field.h"

#include <functional>
#include <memory>
#include <typeindex>

namespace ga {

class Experiment;

/// The result of any experiment. It never changes, and copies are cheap.
class ExperimentResult {
public:
    ExperimentResult() = default;
    /// Takes the result of an experiment that has a Descriptor.
    template <typename Result>
        requires std::is_same_v<decltype(Result::provenance), Provenance>
    ExperimentResult(Result result) : m_experiment(&experimentWith(typeid(Result)))
    {
        const auto kept = std::make_shared<const Result>(std::move(result));
        m_provenance = &kept->provenance;
        m_result = kept;
    }

    const Experiment& experiment() const { return *m_experiment; }
    const Provenance& provenance() const { return *m_provenance; }
    /// Throws std::bad_cast if it is another experiment's.
    template <typename Result>
    const Result& as() const
    {
        if (m_experiment != &experimentWith(typeid(Result)))
            throw std::bad_cast();
        return *static_cast<const Result*>(m_result.get());
    }

private:
    static const Experiment& experimentWith(std::type_index result);

    const Experiment* m_experiment = nullptr;
    const Provenance* m_provenance = nullptr;
    std::shared_ptr<const void> m_result;
};

/// Where the window has an experiment: in that part of a model's page, or on Compare.
enum class Topic { Heads, Context, Cache, Compare };

struct ExperimentWords {
    std::string name;     ///< of its command, and in its saved results
    std::string summary;  ///< for --help
    std::string example;  ///< what follows "gamma-atlas "
    std::string title;    ///< of its tab
    std::string question; ///< with `method`, what the tab says until there is a result
    std::string method;
    Topic topic = Topic::Heads;
    int place = 0;             ///< among the tabs
    std::string headline = {}; ///< if a model's card has its answer, the name that it has there

    bool compares() const { return topic == Topic::Compare; }
};

/// A request at its defaults, to be filled in and run.
struct Setup {
    Settings settings; ///< they point into the request, which `run` owns
    std::function<ExperimentResult(const Job&)> run;
    std::function<double(const Job&)> seconds;
    std::function<std::string(const ExperimentResult&)> deliver;
};

/// An experiment as the command line, the window and the saved results see it. descriptor.h makes one.
class Experiment {
public:
    Experiment(const Experiment&) = delete;
    Experiment& operator=(const Experiment&) = delete;

    const ExperimentWords& words() const { return m_words; }
    std::type_index resultType() const { return m_resultType; }

    virtual Setup setUp() const = 0;
    /// Adds the result's own keys to those that all experiments have.
    virtual void write(json::object& root, const ExperimentResult& result) const = 0;
    virtual ExperimentResult read(const JsonView& root) const = 0;
    /// The answer, and then the details, which may be empty.
    std::string explain(const ExperimentResult& result) const;
    virtual std::string answer(const ExperimentResult& result) const = 0;
    /// The answer in a word or two. Empty unless words() names it.
    virtual std::string headline(const ExperimentResult& result) const = 0;
    virtual std::string details(const ExperimentResult& result) const = 0;
    virtual RunLines lines(const ExperimentResult& result) const = 0;
    virtual std::vector<ResultTable> tables(const ExperimentResult& result) const = 0;
    virtual std::optional<Field> headField(const ExperimentResult& result) const = 0;

protected:
    /// Enters it in experiments().
    Experiment(ExperimentWords words, std::type_index resultType);
    virtual ~Experiment() = default;

private:
    ExperimentWords m_words;
    std::type_index m_resultType;
};

/// In the order of their tabs.
const std::vector<const Experiment*>& experiments();

const Experiment& experimentNamed(std::string_view name);

} // namespace ga
