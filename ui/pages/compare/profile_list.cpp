#include "ui/pages/compare/profile_list.h"

#include "core/compare/snapshots.h"
#include "ui/figures/words.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/glossary.h"
#include "ui/widgets/labels.h"
#include "ui/widgets/layouts.h"

#include <QListWidget>
#include <QShortcut>

#include <map>
#include <set>

namespace ga::ui {

QStringList briefTitles(const std::vector<LibraryEntry>& entries)
{
    std::map<std::string, std::set<std::string>> titlesByBrief;
    const auto briefOf = [](const LibraryEntry& entry) {
        return entry.title == entry.identity.name ? shortName(entry.title) : entry.title;
    };
    for (const LibraryEntry& entry : entries)
        titlesByBrief[briefOf(entry)].insert(entry.title);
    QStringList titles;
    for (const LibraryEntry& entry : entries)
        titles << textOf(titlesByBrief[briefOf(entry)].size() == 1 ? briefOf(entry) : entry.title);
    return titles;
}

ProfileList::ProfileList()
    : m_search(searchBox("Search the profiles", "Search")), m_list(new QListWidget),
      m_count(plainLabel({}, "caption"))
{
    m_list->setAccessibleName("Profiles");
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setSelectionMode(QAbstractItemView::SingleSelection);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setUniformItemSizes(true);
    m_list->setTextElideMode(Qt::ElideMiddle);
    m_count->setAccessibleName("Ticked");
    QPushButton* all = button("Tick all");
    QPushButton* none = button("Clear");
    all->setToolTip("All that the search shows");
    for (QPushButton* link : {all, none})
        setRole(link, "link");
    setLayout(column({m_search, {m_list, 1}, row({m_count, stretch, all, none}, 2)}, 6));

    // The whole row ticks, not only its box, so the items are not checkable by themselves.
    connect(m_list, &QListWidget::itemClicked, this, &ProfileList::toggle);
    auto* space = new QShortcut(Qt::Key_Space, m_list, nullptr, nullptr, Qt::WidgetShortcut);
    connect(space, &QShortcut::activated, this, [this] { toggle(m_list->currentItem()); });
    auto* down = new QShortcut(Qt::Key_Down, m_search, nullptr, nullptr, Qt::WidgetShortcut);
    connect(down, &QShortcut::activated, this, [this] {
        m_list->setCurrentItem(m_list->itemAt(4, 4));
        m_list->setFocus();
    });
    connect(m_search, &QLineEdit::textChanged, this, &ProfileList::refresh);
    connect(all, &QPushButton::clicked, this, &ProfileList::tickShown);
    connect(none, &QPushButton::clicked, this, [this] { setTicked({}); });
}

void ProfileList::setEntries(const std::vector<LibraryEntry>& entries)
{
    const auto same = [](const LibraryEntry& one, const LibraryEntry& other) {
        return one.file == other.file && one.title == other.title && one.digest == other.digest;
    };
    std::vector<LibraryEntry> profiles = entries;
    std::erase_if(profiles, [](const LibraryEntry& entry) { return entry.kind != EntryKind::Profile; });
    if (!std::ranges::equal(profiles, m_entries, same)) {
        const std::vector<LibraryEntry> before = ticked();
        m_entries = std::move(profiles);
        m_list->clear();
        const QStringList titles = briefTitles(m_entries);
        for (const LibraryEntry& entry : m_entries) {
            auto* item = new QListWidgetItem(
                titles[m_list->count()] + '\n' + textOf(entry.input).remove(" tokens"), m_list);
            item->setToolTip(
                plainTip(textOf(entry.title + '\n' + entry.input) + '\n' + pathText(entry.file)));
            item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable);
            item->setCheckState(std::ranges::count(before, entry.file, &LibraryEntry::file) > 0
                                    ? Qt::Checked
                                    : Qt::Unchecked);
        }
    }
    refresh();
}

void ProfileList::setTicked(const std::vector<std::filesystem::path>& files)
{
    for (int row = 0; row < count(); ++row)
        m_list->item(row)->setCheckState(std::ranges::count(files, m_entries[row].file) > 0 ? Qt::Checked
                                                                                            : Qt::Unchecked);
    if (const auto first = std::ranges::find_first_of(m_entries, files, {}, &LibraryEntry::file);
        first != m_entries.end())
        m_list->scrollToItem(m_list->item(static_cast<int>(first - m_entries.begin())),
                             QAbstractItemView::PositionAtCenter);
    refresh();
    emit changed();
}

std::vector<LibraryEntry> ProfileList::ticked() const
{
    std::vector<std::pair<std::optional<std::int64_t>, const LibraryEntry*>> order;
    for (int row = 0; row < count(); ++row) {
        if (m_list->item(row)->checkState() == Qt::Checked)
            order.emplace_back(stepOf(m_entries[row].label, m_entries[row].identity), &m_entries[row]);
    }
    const bool stepped = std::ranges::all_of(order, [](const auto& one) { return one.first.has_value(); });
    std::ranges::sort(order, {}, [stepped](const auto& one) {
        return std::tuple(stepped ? *one.first : 0, std::string_view(one.second->created),
                          std::string_view(one.second->title), std::string_view(one.second->file.native()));
    });
    std::vector<LibraryEntry> entries;
    entries.reserve(order.size());
    for (const auto& [step, entry] : order)
        entries.push_back(*entry);
    return entries;
}

void ProfileList::toggle(QListWidgetItem* item)
{
    if (!item)
        return;
    item->setCheckState(item->checkState() == Qt::Checked ? Qt::Unchecked : Qt::Checked);
    refresh();
    emit changed();
}

void ProfileList::tickShown()
{
    for (int row = 0; row < count(); ++row) {
        if (!m_list->isRowHidden(row))
            m_list->item(row)->setCheckState(Qt::Checked);
    }
    refresh();
    emit changed();
}

void ProfileList::refresh()
{
    const QStringList words = m_search->text().split(' ', Qt::SkipEmptyParts);
    int ticked = 0;
    for (int row = 0; row < count(); ++row) {
        const QString text = m_list->item(row)->text() + ' ' + textOf(m_entries[row].annotation);
        m_list->setRowHidden(row, !std::ranges::all_of(words, [&](const QString& word) {
                                 return text.contains(word, Qt::CaseInsensitive);
                             }));
        ticked += m_list->item(row)->checkState() == Qt::Checked ? 1 : 0;
    }
    m_count->setText(QString("%1 of %2").arg(ticked).arg(count()));
}

} // namespace ga::ui
