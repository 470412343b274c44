#include "core/base/file.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"
#include "tests/ui/plots/samples.h"
#include "ui/export/export_dialog.h"
#include "ui/figures/atlas/atlas_figures.h"
#include "ui/figures/field/field_figures.h"
#include "ui/figures/fit/fit_figures.h"
#include "ui/figures/map/map_figure.h"

#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QMimeData>
#include <QPainter>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QSvgRenderer>
#include <QXmlStreamReader>

using namespace ga;
using namespace ga::ui;
using namespace ga::test;

namespace {

QByteArray bytesOf(const FigurePtr& figure, ExportFormat format, const ExportOptions& options = {})
{
    return QByteArray::fromStdString(figureBytes(*figure, format, options));
}

/// The contents of an SVG's text elements; nothing if it is not well formed.
QStringList textsOf(const QByteArray& svg)
{
    QStringList texts;
    QXmlStreamReader reader(svg);
    while (!reader.atEnd())
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text")
            texts << reader.readElementText();
    return reader.hasError() ? QStringList() : texts;
}

template <typename Widget>
Widget& control(const QDialog& dialog, const char* name)
{
    return *dialog.findChild<Widget*>(name);
}

} // namespace

class TestExport : public QObject {
    Q_OBJECT

    Sample m_sample{{.length = 600}};
    FigurePtr m_field = fieldFigure(m_sample.profile(), m_sample.analysis, Measure::Gamma);
    FigurePtr m_scatter = scatterFigure(publishedMeasurements());
    std::unique_ptr<Scratch> m_scratch;

    QString pathOf(const char* name) const { return QString::fromStdString((*m_scratch / name).string()); }

private Q_SLOTS:
    void init()
    {
        m_scratch = std::make_unique<Scratch>();
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, pathOf("settings"));
    }

    void vectorFilesHoldTextAndNoImage()
    {
        for (const FigurePtr& figure : {m_field, m_scatter, mapFigure(sampleMap(300), true)}) {
            const QByteArray svg = bytesOf(figure, ExportFormat::Svg);
            QVERIFY(textsOf(svg).contains(figure->info().title));
            QVERIFY(!svg.contains("<image"));
            const QByteArray pdf = bytesOf(figure, ExportFormat::Pdf);
            QVERIFY(pdf.contains("/ToUnicode") && pdf.contains("/FontFile2"));
            QVERIFY(!pdf.contains("/Subtype /Image"));
        }
    }

    void aLineOfTextIsOneElement()
    {
        QVERIFY(textsOf(bytesOf(m_scatter, ExportFormat::Svg)).contains("Rotary base θ"));
    }

    void theLongestMapStaysSmall()
    {
        const FigurePtr map = mapFigure(sampleMap(4096), true);
        QCOMPARE_LT(bytesOf(map, ExportFormat::Svg).size(), 4'000'000);
        QCOMPARE_LT(bytesOf(map, ExportFormat::Pdf).size(), 1'000'000);
    }

    void sizesAreReal()
    {
        const ExportOptions options{.width = 127, .height = 76.2, .dpi = 200}; // 5 × 3 inches
        QVERIFY(bytesOf(m_field, ExportFormat::Svg, options).contains("width=\"127mm\" height=\"76.2mm\""));
        QVERIFY(
            bytesOf(m_field, ExportFormat::Pdf, options).contains("/MediaBox [0 0 360.000000 216.000000]"));
        const QImage png = QImage::fromData(bytesOf(m_field, ExportFormat::Png, options));
        QCOMPARE(png.size(), QSize(1000, 600));
        QCOMPARE(png.dotsPerMeterX(), 7874);
        VERIFY_ERROR(figureImage(*m_field, {.width = 1200, .dpi = 2400}), "Lower the dpi");
    }

    void theSvgLooksLikeThePng()
    {
        for (const FigurePtr& figure : {m_field, m_scatter}) {
            const ExportOptions options{.dpi = 150, .dark = true};
            const QImage png = figureImage(*figure, options);
            QImage drawn(png.size(), QImage::Format_RGB32);
            QPainter painter(&drawn);
            // Qt's own reader takes only one font family.
            QSvgRenderer(
                bytesOf(figure, ExportFormat::Svg, options).replace(", Arial, Helvetica, sans-serif", ""))
                .render(&painter);
            painter.end();
            int different = 0;
            for (int y = 0; y < png.height(); y += 3)
                for (int x = 0; x < png.width(); x += 3)
                    different += std::abs(qGray(png.pixel(x, y)) - qGray(drawn.pixel(x, y))) > 40 ? 9 : 0;
            QCOMPARE_LT(different, png.width() * png.height() / 30);
        }
    }

    void namesStayText_data()
    {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QString>("csv");
        QTest::newRow("formula") << "=1+1" << "'=1+1";
        QTest::newRow("markup") << "<b>x<b>" << "<b>x<b>";
        QTest::newRow("entity") << "a_b&c" << "a_b&c";
        QTest::newRow("placeholder") << "%1%2" << "%1%2";
    }

    void namesStayText()
    {
        QFETCH(QString, name);
        QFETCH(QString, csv);
        const Sample named({.name = name.toStdString(), .layers = 2, .heads = 2, .length = 200});
        const FigurePtr compared = compareFigure({named.compared(), m_sample.compared()}, CurveKind::Pairs);
        QVERIFY(bytesOf(compared, ExportFormat::Csv).contains('\n' + csv.toUtf8() + ",fitted,"));
        for (const FigurePtr& figure : {compared, scatterFigure(atlasWithMine(name.toStdString())),
                                        fitFigure(named.analyzer, named.analysis, CurveKind::Pairs),
                                        depthFigure(named.profile(), named.analysis, Measure::Gamma)})
            QVERIFY(std::ranges::any_of(textsOf(bytesOf(figure, ExportFormat::Svg)),
                                        [&](const QString& text) { return text.startsWith(name); }));
    }

    void controlCharactersLeaveTheSvgWellFormed()
    {
        AttentionMap map = sampleMap(4);
        map.modelName = "a\x01z";
        map.tokens = {"\x1b", "\n", "]]>", "\xff"};
        const QStringList texts = textsOf(bytesOf(mapFigure(map, true), ExportFormat::Svg));
        QVERIFY(texts.contains("\\n") && texts.contains("]]>"));
    }

    void theCsvHasTheFieldsNumbers()
    {
        const SyntheticOptions exact{.layers = 2, .heads = 3, .noise = 0};
        const Sample sample(exact);
        const QList<QByteArray> lines =
            bytesOf(fieldFigure(sample.profile(), sample.analysis, Measure::Gamma), ExportFormat::Csv)
                .split('\n');
        QCOMPARE(lines[0], "layer,head,gamma,fit_r2,grade,thin_tail");
        QVERIFY(lines[5].startsWith("1,1,"));
        VERIFY_NEAR(lines[5].split(',')[2].toDouble(), syntheticGamma(exact, 1, 1), 0.01);
    }

    void aGermanLocaleChangesNothing()
    {
        const auto everything = [this] {
            const FigurePtr fit = fitFigure(m_sample.analyzer, m_sample.analysis, CurveKind::Pairs);
            return bytesOf(fit, ExportFormat::Svg) + bytesOf(fit, ExportFormat::Csv) +
                   bytesOf(scatterFigure(publishedMeasurements()), ExportFormat::Svg);
        };
        const QByteArray usual = everything();
        QLocale::setDefault(QLocale(QLocale::German));
        const QByteArray german = everything();
        QLocale::setDefault(QLocale::c());
        QCOMPARE(german, usual);
    }

    void theDialogPreviewsSavesAndRemembers()
    {
        ExportDialog dialog(m_field);
        dialog.show();
        const auto darkPixels = [&] {
            const QImage preview = control<QLabel>(dialog, "page").pixmap().toImage();
            int dark = 0;
            for (int x = 0; x < preview.width(); ++x)
                dark += preview.pixelColor(x, preview.height() / 2) == darkTheme().surface ? 1 : 0;
            return dark;
        };
        QCOMPARE(darkPixels(), 0);
        QTest::keyClick(&control<QComboBox>(dialog, "theme"), Qt::Key_Down);
        QVERIFY(darkPixels() > 20);

        QTest::keyClick(&control<QComboBox>(dialog, "size"), Qt::Key_Up);
        QCOMPARE(control<QDoubleSpinBox>(dialog, "width").text(), "85.0 mm");
        QCOMPARE(dialog.options().fontSize, 7.5);
        QTest::keyClick(&control<QComboBox>(dialog, "unit"), Qt::Key_Down);
        QCOMPARE(control<QDoubleSpinBox>(dialog, "width").text(), "3.35 in");
        control<QDoubleSpinBox>(dialog, "width").setValue(4);
        QCOMPARE(control<QComboBox>(dialog, "size").currentText(), "Custom");

        control<QLineEdit>(dialog, "path").clear();
        QTest::keyClicks(&control<QLineEdit>(dialog, "path"), pathOf("my field.PNG"));
        QTest::mouseClick(&control<QPushButton>(dialog, "save"), Qt::LeftButton);
        QCOMPARE(dialog.result(), QDialog::Accepted);
        QCOMPARE(QImage(pathOf("my field.PNG")).width(), 1200);

        const ExportDialog next(m_scatter);
        QVERIFY(next.options().dark);
        VERIFY_NEAR(next.options().width, 101.6, 1e-9);
        QCOMPARE(control<QLineEdit>(next, "path").text(), pathOf("scatter.png"));
    }

    void theDialogLosesNothing()
    {
        const auto old = m_scratch->write("old.csv", "mine");
        ExportDialog dialog(m_field);
        dialog.show();
        control<QLineEdit>(dialog, "path").setText(pathOf("old.csv/field.pdf"));
        control<QPushButton>(dialog, "save").click();
        QVERIFY(dialog.isVisible());
        QVERIFY(control<QLabel>(dialog, "status").text().contains("old.csv: files cannot be written"));

        control<QLineEdit>(dialog, "path").setText(pathOf("old.csv"));
        control<QPushButton>(dialog, "save").click();
        QCOMPARE(readFile(old, 100), "mine");
        dialog.findChild<QMessageBox*>()->button(QMessageBox::Yes)->click();
        QTRY_VERIFY(readFile(old, 100'000).starts_with("layer,head"));
    }

    void theAtlasCopiesAsATable()
    {
        QCOMPARE(control<QComboBox>(ExportDialog(m_field), "format").findText("LaTeX table"), -1);
        ExportDialog dialog(m_scatter);
        dialog.setFormat(ExportFormat::Latex);
        QTRY_VERIFY(control<QPlainTextEdit>(dialog, "table").toPlainText().contains("pythia-70m"));
        control<QPushButton>(dialog, "copy").click();
        QVERIFY(QApplication::clipboard()->text().contains("\\begin{"));
        dialog.setFormat(ExportFormat::Svg);
        control<QPushButton>(dialog, "copy").click();
        QCOMPARE(QApplication::clipboard()->image().width(), 2008); // 170 mm at 300 dpi
        QVERIFY(QApplication::clipboard()->mimeData()->hasFormat("image/svg+xml"));
    }
};

QTEST_MAIN(TestExport)
#include "test_export.moc"
