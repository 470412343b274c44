#include "core/experiments/common/head_list.h"

#include "core/base/error.h"
#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/experiments/common/stored.h"
#include "core/profile/head_words.h"

#include <QRegularExpression>

namespace ga {
namespace {

constexpr std::size_t mostHeads = std::size_t{limits::layers} * limits::heads;

HeadId headFrom(const JsonView& item, int layers)
{
    return {item["layer"].integer(0, layers - 1), item["head"].integer(0, limits::heads - 1)};
}

} // namespace

std::vector<HeadId> parseHeads(const std::string& text)
{
    static const QRegularExpression separator("[,;\\s]+");
    std::vector<HeadId> heads;
    for (const QString& word : QString::fromStdString(text).split(separator, Qt::SkipEmptyParts)) {
        const auto named = headNamed(word.toStdString());
        if (!named)
            fail("\"{:.40}\" is not a head. Write its layer and its number, such as 5.1.",
                 word.toStdString());
        const HeadId head{named->first, named->second};
        if (std::ranges::count(heads, head) > 0)
            fail("head {}.{} is named twice.", head.layer, head.head);
        heads.push_back(head);
    }
    if (heads.empty())
        fail("no head is named. Write each one's layer and number, such as 5.1, 6.9.");
    return heads;
}

std::string headsText(std::span<const HeadId> heads, std::size_t most)
{
    std::string text;
    for (std::size_t index = 0; index < std::min(most, heads.size()); ++index) {
        const char* before = index == 0 ? "" : index + 1 == heads.size() ? " and " : ", ";
        text += formatted("{}{}.{}", before, heads[index].layer, heads[index].head);
    }
    return heads.size() > most ? formatted("{} and {} more", text, heads.size() - most) : text;
}

json::array headsJson(std::span<const HeadId> heads)
{
    json::array list;
    for (const auto [layer, head] : heads)
        list.emplace_back(json::object{{"layer", layer}, {"head", head}});
    return list;
}

std::vector<HeadId> headsFrom(const JsonView& list)
{
    std::vector<HeadId> heads;
    for (const JsonView& item : stored::itemsOf(list, 0, mostHeads))
        heads.push_back(headFrom(item, limits::layers));
    return heads;
}

std::vector<std::pair<HeadId, JsonView>> everyHeadIn(const JsonView& list, int layers)
{
    std::vector<std::pair<HeadId, JsonView>> heads;
    for (const JsonView& item : stored::itemsOf(list, 1, mostHeads)) {
        const HeadId head = headFrom(item, layers);
        const HeadId last = heads.empty() ? HeadId{-1} : heads.back().first;
        if (head.layer < last.layer || head.head != (head.layer == last.layer ? last.head + 1 : 0))
            item.reject("is out of place: every head must be listed, layer by layer");
        heads.emplace_back(head, item);
    }
    return heads;
}

} // namespace ga
