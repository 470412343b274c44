// What must hold of every view. It runs again under QT_SCALE_FACTOR=1.5.
#include "tests/support/expect.h"
#include "tests/ui/window/every_view.h"
#include "ui/widgets/cards.h"
#include "ui/widgets/controls.h"

#include <QAbstractButton>
#include <QAbstractSpinBox>
#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QTest>

using namespace ga;
using test::Driver;

namespace {

bool isPart(const QWidget* widget)
{
    return qobject_cast<QAbstractSpinBox*>(widget->parent()) || qobject_cast<QLineEdit*>(widget->parent()) ||
           widget->window()->windowType() == Qt::Popup;
}

/// Too small for what it shows, or partly outside what holds it. Scrolling may hide its top or bottom.
bool isCutOff(const QWidget* widget)
{
    const auto* label = qobject_cast<const QLabel*>(widget);
    if (label && label->wordWrap()) {
        if (label->height() < label->heightForWidth(label->width()))
            return true;
    } else if (const auto* box = qobject_cast<const QAbstractSpinBox*>(widget)) {
        // Its own hint is for its widest number, and for larger arrows than ours.
        const QSize text = box->fontMetrics().size(0, box->text());
        if (const QSize room = box->findChild<QLineEdit*>()->size(); room.expandedTo(text) != room)
            return true;
    } else if (widget->size().expandedTo(widget->minimumSizeHint()) != widget->size()) {
        return true;
    }
    bool scrolls = false;
    for (const QWidget* outer = widget->parentWidget(); outer; outer = outer->parentWidget()) {
        scrolls |= qobject_cast<QScrollArea*>(outer->parent()) != nullptr;
        const QRect box(widget->mapTo(outer, QPoint()), widget->size());
        if (box.left() < 0 || box.right() >= outer->width() ||
            (!scrolls && (box.top() < 0 || box.bottom() >= outer->height())))
            return true;
    }
    return false;
}

QStringList cutOffIn(const QWidget& window)
{
    QStringList found;
    for (const QWidget* widget : window.findChildren<QWidget*>()) {
        const bool shows = std::ranges::any_of(
            std::array{"QAbstractButton", "QComboBox", "QLineEdit", "QAbstractSpinBox", "QSlider", "QLabel"},
            [&](const char* kind) { return widget->inherits(kind); });
        if (!shows || !widget->isVisible() || isPart(widget))
            continue;
        const bool cutTitle =
            dynamic_cast<const ui::TitleChoice*>(widget) && widget->width() < widget->sizeHint().width();
        if (cutTitle || isCutOff(widget))
            found << (widget->accessibleName().isEmpty() ? widget->property("text").toString().left(40)
                                                         : widget->accessibleName());
    }
    return found;
}

QStringList skippedByTab(const Driver& driver)
{
    // Without a window manager, nothing gives the focus back after a popup.
    driver.window().activateWindow();
    Driver::waitFor([&] { return driver.window().isActiveWindow() && QApplication::focusWidget(); });
    std::set<const QWidget*> reached;
    for (int step = 0; step < 70; ++step) {
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
        // Within a group of options, the arrows move.
        const QWidget* focused = QApplication::focusWidget();
        if (!reached.insert(focused).second)
            break;
        if (const auto* option = qobject_cast<const QAbstractButton*>(focused); option && option->group())
            reached.insert(option->parentWidget());
    }
    QStringList skipped;
    for (const QWidget* widget : driver.window().currentPage()->findChildren<QWidget*>()) {
        const bool stop = (widget->focusPolicy() & Qt::TabFocus) != 0 && widget->isVisible() &&
                          widget->isEnabled() && !isPart(widget);
        if (stop && widget->accessibleName().isEmpty())
            skipped << QString("a nameless ") + widget->metaObject()->className();
        else if (stop && !reached.contains(widget) && !reached.contains(widget->parentWidget()))
            skipped << widget->accessibleName();
    }
    return skipped;
}

int caveatsIn(const QWidget& page)
{
    int count = 0;
    for (const ui::Notice* notice : page.findChildren<ui::Notice*>())
        count += notice->isVisible() ? 1 + static_cast<int>(notice->text().count('\n')) : 0;
    return count;
}

} // namespace

class TestWindowLayout : public QObject {
    Q_OBJECT

private slots:
    // First, as later windows are made with the font already set.
    void aFirstWindowHasOurFont()
    {
        Driver driver;
        driver.start();
        for (const QLabel* label : driver.window().findChildren<QLabel*>())
            QCOMPARE(label->font().family(), "Ubuntu");
    }

    void everyViewIsWhole_data()
    {
        QTest::addColumn<QSize>("size");
        for (const QSize size : {QSize(1280, 720), QSize(1440, 900), QSize(1920, 1080)}) {
            if (!test::sanitized || size.width() == 1280)
                QTest::addRow("%d", size.width()) << size;
        }
    }

    void everyViewIsWhole()
    {
        QFETCH(const QSize, size);
        Driver driver;
        QStringList faults;
        test::visitEveryView(driver, size, "Light", [&](const QString& view) {
            // Nested layouts settle over several turns of the event loop.
            for (int turn = 0; turn < 10 && (turn == 0 || !cutOffIn(driver.window()).empty()); ++turn)
                QTest::qWait(10);
            for (const QString& name : cutOffIn(driver.window()))
                faults << view + ": cut off: " + name;
            if (caveatsIn(*driver.window().currentPage()) > 1)
                faults << view + ": more than one caveat";
            for (const QString& name : size.width() == 1280 ? skippedByTab(driver) : QStringList())
                faults << view + ": Tab skips " + name;
        });
        QCOMPARE(driver.window().size(), size);
        QVERIFY2(faults.empty(), qPrintable(faults.join('\n')));
    }

    void aCutOffControlIsFound()
    {
        Driver driver;
        driver.start();
        driver.find("View")->setMaximumWidth(200);
        QTRY_VERIFY(cutOffIn(driver.window()).contains("Against Padé"));
    }
};

QTEST_MAIN(TestWindowLayout)
#include "test_window_layout.moc"
