#include "tests/ui/window/driver.h"

#include "core/base/error.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/labels.h"

#include <QClipboard>
#include <QFileDialog>
#include <QHeaderView>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QSettings>

namespace ga::test {

namespace {

int columnOf(const ui::DataTable* table, const QString& title)
{
    for (int column = 0; column < table->model()->columnCount(); ++column) {
        if (table->model()->headerData(column, Qt::Horizontal) == title)
            return column;
    }
    fail("the table has no column \"{}\"", title.toStdString());
}

} // namespace

Driver::Driver(Hub hub)
{
    // The offscreen platform warns of each thing that it would leave to a window manager.
    static const QtMessageHandler usual =
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext& context, const QString& text) {
            if (!text.startsWith("This plugin does not support"))
                usual(type, context, text);
        });
    if (hub == Hub::Empty) {
        qputenv("HF_HUB_OFFLINE", "1");
        qputenv("HF_HUB_CACHE", cache().c_str());
        qputenv("HOME", (m_scratch / "home").c_str());
        qputenv("XDG_CACHE_HOME", (m_scratch / "cache").c_str());
        qputenv("OLLAMA_MODELS", (m_scratch / "ollama").c_str());
    }
    qputenv("GAMMA_ATLAS_LIBRARY", library().c_str());
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, (m_scratch / "settings").c_str());
}

void Driver::start(QSize size)
{
    open(size);
    if (page() == "Start")
        goTo("Atlas");
}

void Driver::open(QSize size)
{
    if (m_window)
        m_window->close();
    quit();
    m_window = std::make_unique<ui::MainWindow>();
    m_window->resize(size);
    m_window->show();
    m_window->activateWindow();
    waitFor([this] { return m_window->isActiveWindow() && !m_window->workspace().isBusy(); });
}

std::filesystem::path Driver::addSynthetic(const SyntheticOptions& options) const
{
    return addToLibrary(syntheticProfile(options), library());
}

void Driver::waitFor(const std::function<bool()>& done, Place place)
{
    QCoreApplication::processEvents();
    if (!QTest::qWaitFor(done, timeout))
        fail("waited in vain at {}:{}", place.file_name(), place.line());
}

ui::PlotView* Driver::plot(const QString& name, Place place) const
{
    auto* view = find<ui::PlotView>(name, place);
    waitFor([view] { return view->figure() != nullptr; }, place);
    return view;
}

QString Driver::text(const QString& name) const
{
    if (const auto* notice = visible<ui::Notice>(name))
        return notice->text();
    if (const auto* prose = visible<ui::Prose>(name))
        return prose->prose();
    const auto* label = visible<QLabel>(name);
    return label ? label->text() : QString();
}

QString Driver::readout(const QString& list, const QString& name) const
{
    const auto* readouts = visible<ui::Readouts>(list);
    return readouts ? readouts->value(name) : QString();
}

QString Driver::cell(const QString& table, int row, const QString& column) const
{
    const auto* view = find<ui::DataTable>(table);
    return view->model()->index(row, columnOf(view, column)).data().toString();
}

bool Driver::shows(const QString& words) const
{
    return std::ranges::any_of(m_window->findChildren<QLabel*>(), [&](const QLabel* label) {
        return label->isVisible() && label->text().contains(words);
    });
}

void Driver::goTo(const QString& page, const QStringList& parts) const
{
    click(page);
    waitFor([&] { return this->page() == page; });
    for (const QString& part : parts)
        click(part);
}

void Driver::answer(const QString& choice) const
{
    waitFor([this] { return m_window->findChild<QMessageBox*>() != nullptr; });
    for (QAbstractButton* button : m_window->findChild<QMessageBox*>()->buttons()) {
        if (button->text() == choice)
            QTest::mouseClick(button, Qt::LeftButton);
    }
    waitFor([this] { return !m_window->findChild<QMessageBox*>(); });
}

void Driver::click(const QString& button, Place place) const
{
    auto* found = find<QAbstractButton>(button, place);
    QTest::mouseClick(found, Qt::LeftButton, {}, {8, found->height() / 2});
}

void Driver::clickItem(const QString& plot, int id, Qt::KeyboardModifiers modifiers) const
{
    ui::PlotView* view = this->plot(plot);
    view->setFocus();
    QTest::mouseClick(view, Qt::LeftButton, modifiers, view->positionOf(id).value());
}

void Driver::clickRow(const QString& table, int row, Qt::KeyboardModifiers modifiers) const
{
    auto* view = find<QAbstractItemView>(table);
    waitFor([&] { return row < view->model()->rowCount(); });
    const QModelIndex index = view->model()->index(row, 0);
    view->scrollTo(index);
    view->setFocus();
    QTest::mouseClick(view->viewport(), Qt::LeftButton, modifiers, view->visualRect(index).center());
}

void Driver::clickHeader(const QString& table, const QString& column) const
{
    const auto* view = find<ui::DataTable>(table);
    const QHeaderView* header = view->horizontalHeader();
    const int section = columnOf(view, column);
    QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                      {header->sectionViewportPosition(section) + header->sectionSize(section) / 2, 8});
}

void Driver::choose(const QString& name, const QString& item, Place place) const
{
    waitFor([&] { return visible<ui::FilterChip>(name) || visible<QComboBox>(name); }, place);
    if (const auto* chip = visible<ui::FilterChip>(name)) {
        // A click on the chip would run its menu in an event loop of its own.
        QMenu* menu = chip->menu();
        menu->popup(chip->mapToGlobal(QPoint()));
        const QList<QAction*> actions = menu->actions();
        const auto action = std::ranges::find(actions, item, &QAction::text);
        if (action == actions.end())
            fail("the chip has no value \"{}\"", item.toStdString());
        menu->setActiveAction(*action);
        QTest::keyClick(menu, Qt::Key_Return);
        return;
    }
    auto* box = find<QComboBox>(name, place);
    waitFor([&] { return box->findText(item, Qt::MatchStartsWith) >= 0; }, place);
    box->showPopup();
    box->view()->setCurrentIndex(box->model()->index(box->findText(item, Qt::MatchStartsWith), 0));
    QTest::keyClick(box->view(), Qt::Key_Return);
    waitFor([box] { return !box->view()->isVisible(); }, place);
}

void Driver::type(const QString& box, const QString& text, Place place) const
{
    waitFor(
        [&] {
            return visible<QLineEdit>(box) || visible<QAbstractSpinBox>(box) ||
                   visible<QAbstractScrollArea>(box);
        },
        place);
    QWidget* target = visible<QLineEdit>(box);
    target = target ? target : visible<QAbstractSpinBox>(box);
    const bool oneLine = target != nullptr;
    target = target ? target : visible<QAbstractScrollArea>(box);
    target->setFocus();
    // Pasted, since simulated keys have only ASCII.
    QGuiApplication::clipboard()->setText(text);
    QTest::keyClick(target, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(target, text.isEmpty() ? Qt::Key_Delete : Qt::Key_V,
                    text.isEmpty() ? Qt::NoModifier : Qt::ControlModifier);
    if (oneLine)
        QTest::keyClick(target, Qt::Key_Return);
}

void Driver::press(const QKeySequence& keys) const
{
    m_window->activateWindow();
    waitFor([this] { return m_window->isActiveWindow(); });
    QTest::keySequence(m_window->windowHandle(), keys);
}

void Driver::answerFileDialog(const std::filesystem::path& path) const
{
    waitFor([this] { return m_window->findChild<QFileDialog*>() != nullptr; });
    auto* name = m_window->findChild<QFileDialog*>()->findChild<QLineEdit*>("fileNameEdit");
    name->setText(path.c_str());
    QTest::keyClick(name, Qt::Key_Return);
    waitFor([this] { return !m_window->findChild<QFileDialog*>(); });
}

void Driver::drop(const std::vector<std::filesystem::path>& paths) const
{
    QList<QUrl> urls;
    for (const std::filesystem::path& path : paths)
        urls << QUrl::fromLocalFile(path.c_str());
    QMimeData data;
    data.setUrls(urls);
    const QPoint middle = m_window->rect().center();
    QDragEnterEvent enter(middle, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(m_window.get(), &enter);
    QDropEvent release(middle, Qt::CopyAction, &data, Qt::LeftButton, {});
    QCoreApplication::sendEvent(m_window.get(), &release);
    waitFor([this] { return !m_window->workspace().isBusy(); });
}

void Driver::drag(QWidget* widget, QPoint from, QPoint to)
{
    QTest::mousePress(widget, Qt::LeftButton, {}, from);
    QTest::mouseMove(widget, (from + to) / 2);
    QTest::mouseMove(widget, to);
    QTest::mouseRelease(widget, Qt::LeftButton, {}, to);
}

void Driver::hover(QWidget* widget, QPoint position)
{
    QMouseEvent move(QEvent::MouseMove, position, widget->mapToGlobal(position), Qt::NoButton, {}, {});
    QCoreApplication::sendEvent(widget, &move);
}

} // namespace ga::test
