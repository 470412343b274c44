#pragma once

#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"
#include "ui/shell/main_window.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/data_table.h"
#include "ui/widgets/plot_view.h"

#include <QLabel>
#include <QTest>

#include <source_location>

namespace ga::test {

/// Works the real window with mouse and keys, as a user would, on a library and settings of its own. Widgets
/// are found by their accessible names, and only while they are in sight. What is not found throws.
class Driver {
public:
    using Place = std::source_location;

    /// Empty: an empty cache, and no downloads.
    enum class Hub { Empty, Real };

    /// How long anything is waited for.
    static inline std::chrono::seconds timeout{40};

    explicit Driver(Hub hub = Hub::Empty);

    /// Opens the window, after closing the one before, and waits until it has read the library.
    void open(QSize size = {1280, 720});
    /// The same, and goes on from the Start page to the atlas.
    void start(QSize size = {1280, 720});
    void quit() { m_window.reset(); }
    ui::MainWindow& window() const { return *m_window; }
    const Scratch& scratch() const { return m_scratch; }
    std::filesystem::path library() const { return m_scratch / "library"; }
    std::filesystem::path cache() const { return m_scratch / "hub"; }
    std::filesystem::path addSynthetic(const SyntheticOptions& options = {}) const;

    /// Handles events until `done`, and throws if that never comes.
    static void waitFor(const std::function<bool()>& done, Place place = Place::current());

    template <typename Widget = QWidget>
    Widget* visible(const QString& name) const
    {
        for (Widget* widget : m_window->findChildren<Widget*>()) {
            if (widget->isVisible() && widget->accessibleName() == name)
                return widget;
        }
        return nullptr;
    }

    /// Waits until it is in sight and enabled.
    template <typename Widget = QWidget>
    Widget* find(const QString& name, Place place = Place::current()) const
    {
        waitFor([&] { return visible<Widget>(name) && visible<Widget>(name)->isEnabled(); }, place);
        return visible<Widget>(name);
    }

    ui::PlotView* plot(const QString& name, Place place = Place::current()) const;
    /// What a label, a paragraph or a notice says; empty while it is out of sight.
    QString text(const QString& name) const;
    /// One value of a list of readouts; empty while it is out of sight.
    QString readout(const QString& list, const QString& name) const;
    /// The text of a cell, by its row as shown and its column's title.
    QString cell(const QString& table, int row, const QString& column) const;
    /// Whether a label in sight has these words.
    bool shows(const QString& words) const;
    QString page() const { return m_window->currentPage()->objectName(); }

    /// Then it clicks through the `parts` of the page.
    void goTo(const QString& page, const QStringList& parts = {}) const;
    /// Clicks the button of the question that is being asked, and waits until that has gone.
    void answer(const QString& choice) const;
    void click(const QString& button, Place place = Place::current()) const;
    void clickItem(const QString& plot, int id, Qt::KeyboardModifiers modifiers = {}) const;
    void clickRow(const QString& table, int row, Qt::KeyboardModifiers modifiers = {}) const;
    void clickHeader(const QString& table, const QString& column) const;
    /// Picks an item of a list, or a value of a filter chip, from its popup.
    void choose(const QString& name, const QString& item, Place place = Place::current()) const;
    /// Replaces a box's text, and presses Enter if it has a single line.
    void type(const QString& box, const QString& text, Place place = Place::current()) const;
    /// Goes to whatever has the focus.
    void press(const QKeySequence& keys) const;
    void answerFileDialog(const std::filesystem::path& path) const;
    void drop(const std::vector<std::filesystem::path>& paths) const;
    static void drag(QWidget* widget, QPoint from, QPoint to);
    static void hover(QWidget* widget, QPoint position);

private:
    Scratch m_scratch;
    std::unique_ptr<ui::MainWindow> m_window;
};

} // namespace ga::test
