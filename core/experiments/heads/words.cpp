#include "core/base/format.h"
#include "core/experiments/common/head_list.h"
#include "core/experiments/heads/report.h"

namespace ga {

std::string answerHeads(const HeadsResult& result)
{
    return formatted("Of {} heads, {} look at the previous token, {} at an earlier copy of their own, and {} "
                     "at what followed that copy, which is how a model copies.",
                     result.heads.size(), result.headsWith(Role::Previous).size(),
                     result.headsWith(Role::Duplicate).size(), result.headsWith(Role::Induction).size());
}

std::string explainHeads(const HeadsResult& result)
{
    constexpr std::array habits{"at the previous token", "at an earlier copy of their own token",
                                "at what followed that copy (induction)"};
    std::string text = formatted("A head has a role if at least {:g}% of its attention goes to one place.",
                                 100 * result.threshold);
    std::size_t idle = result.heads.size();
    for (std::size_t index = 0; index < habits.size(); ++index) {
        std::vector<HeadId> found;
        for (const ScoredHead* head : result.headsWith(allRoles[index]))
            found.push_back({head->layer, head->head});
        text += formatted(" Heads that look {}: {}.", habits[index],
                          found.empty() ? "none" : headsText(found, 6));
        idle -= found.size();
    }
    const std::size_t sinks = result.headsWith(Role::Sink).size();
    return text +
           formatted(" Of the other {}, {} rest on the sink and {} have no role. A role says where a head "
                     "looks; an ablation shows whether the model needs it.",
                     idle, sinks, idle - sinks);
}

std::vector<ResultTable> tabulateHeads(const HeadsResult& result)
{
    ResultTable table{"Scores", {"Head", "Role", "Previous", "Duplicate", "Induction", "Sink"}};
    for (const Role role : {Role::Previous, Role::Duplicate, Role::Induction}) {
        for (const ScoredHead* head : result.headsWith(role)) {
            std::vector<ResultCell> row{{formatted("{}.{}", head->layer, head->head),
                                         static_cast<double>(head - result.heads.data())},
                                        {std::string(nameOf(role)), static_cast<double>(role)}};
            for (const double score : head->scores)
                row.push_back(cells::fixed(score, 2));
            table.rows.push_back(std::move(row));
        }
    }
    return table.rows.empty() ? std::vector<ResultTable>() : std::vector{table};
}

} // namespace ga
