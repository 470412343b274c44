#include "core/base/file.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"
#include "tests/support/synthetic.h"

#include <QImage>

using namespace ga;
using namespace ga::test;

class TestFigureCommand : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    QProcessEnvironment m_variables;

    /// "@name" stands for a file of the scratch folder.
    Outcome figure(const QString& arguments) const
    {
        QStringList words = ("figure " + arguments).split(u' ');
        for (QString& word : words)
            if (word.startsWith(u'@'))
                word = QString::fromStdString((m_scratch / word.mid(1).toStdString()).string());
        return runProgram(words, m_variables);
    }

    QString read(const char* name) const
    {
        return QString::fromStdString(readFile(m_scratch / name, 50'000'000));
    }

private Q_SLOTS:
    void initTestCase()
    {
        m_variables.insert("GAMMA_ATLAS_LIBRARY", QString::fromStdString((m_scratch / "library").string()));
        addToLibrary(syntheticProfile({.name = "kept", .layers = 2, .heads = 2, .length = 600}),
                     m_scratch / "library");
        saveProfile(syntheticProfile({.name = "=1+1", .layers = 3, .heads = 4, .length = 600}),
                    m_scratch / "a.safetensors");
        saveProfile(
            syntheticProfile({.name = "<b>x<b>", .layers = 3, .heads = 4, .length = 600, .shift = 0.25}),
            m_scratch / "b.safetensors");
        saveProfile(syntheticProfile({.layers = 2, .heads = 4, .length = 200, .encoder = true}),
                    m_scratch / "encoder.safetensors");
        m_scratch.write("runs.CSV", "Model;Gamma;R2\r\nmy run;0,61;0,97\r\n");
        m_scratch.write("damaged.safetensors", "not a profile");
    }

    void everyKindIsDrawnWithoutADisplay_data()
    {
        QTest::addColumn<QString>("words");
        const std::initializer_list<std::pair<const char*, const char*>> cases{
            {"scatter", "kept (d 30…500, short)"},
            {"scatter @a.safetensors --x parameters", "=1+1 (d 30…500, short)"},
            {"scatter @runs.CSV", "my run"},
            {"histogram --source published --corpus text", "of 42 published models are in Phase A on text"},
            {"cloud --search pythia-70m", "pythia-70m is in Phase A"},
            {"pade --source published", "median error 19.7%"},
            {"text-random", "32 published models on both"},
            {"prediction --theta 1e6", " = 0.997"},
            {"fit --model gpt2 --corpus random", "R² 0.908 (coarse)"},
            {"fit @a.safetensors --fit-range 16:128", "d = 16…128"},
            {"fit --head 2.3 --head 0.1 @a.safetensors --curve anchored", "layer 2, head 3"},
            {"field @b.safetensors --measure sink-mass", "&lt;b&gt;x&lt;b&gt;"},
            {"field @a.safetensors @b.safetensors", ">0.25<"},
            {"depth @encoder.safetensors --measure entropy", "Entropy by layer"},
            {"depth @a.safetensors @encoder.safetensors", "100%"},
            {"compare @a.safetensors @encoder.safetensors", "These are different models"},
            {"field @a.safetensors --title <i>Mine</i>", "&lt;i&gt;Mine&lt;/i&gt;"},
            {"field @a.safetensors --colour-range -40:80", ">−40<"},
            {"fit @a.safetensors --x-range :50000 --y-range 1e-9:1", ">10000<"}};
        for (const auto& [arguments, words] : cases)
            QTest::newRow(arguments) << QString(words);
    }

    void everyKindIsDrawnWithoutADisplay()
    {
        QFETCH(QString, words);
        const Outcome outcome = figure(QTest::currentDataTag() + QString(" --width 400 --out @kind.svg"));
        QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
        QVERIFY(read("kind.svg").contains(words));
    }

    void aMapComesFromAProfilesModel()
    {
        const QString model = QString::fromStdString((oracleFolder("tiny") / "gpt2").string());
        const QString profile = QString::fromStdString((m_scratch / "tiny.safetensors").string());
        QCOMPARE(runProgram({"profile", model, "--random", "--length", "64", "--out", profile}).status, 0);
        m_scratch.write("text.txt", "the cat sat on the mat");
        const Outcome outcome = figure("map @tiny.safetensors --head 1.1 --text @text.txt --out @map.csv");
        QVERIFY2(outcome.status == 0, qPrintable(outcome.err));
        const QStringList rows = read("map.csv").split(u'\n', Qt::SkipEmptyParts).mid(1);
        QVERIFY(rows.size() >= 6);
        for (int query = 0; query < rows.size(); ++query) {
            double sum = 0;
            for (const QString& weight : rows[query].split(u',').mid(1, query + 1))
                sum += weight.toDouble();
            VERIFY_NEAR(sum, 1, 1e-5);
        }
        QCOMPARE(figure("map @tiny.safetensors --hide-sink --out @map.svg").status, 0);
        QVERIFY(read("map.svg").contains("The sinks are hidden"));
    }

    void thePageFollowsTheFlags()
    {
        QCOMPARE(figure("field @a.safetensors --size slide --dpi 192 --dark --out @slide.PNG").status, 0);
        const QImage slide(QString::fromStdString((m_scratch / "slide.PNG").string()));
        QCOMPARE(slide.size(), QSize(1920, 1080));
        QVERIFY(slide.pixelColor(2, 2).lightness() < 60);
        QCOMPARE(figure("scatter --size column --no-caption --out @bare.svg").status, 0);
        QVERIFY(read("bare.svg").contains("width=\"85mm\""));
        QVERIFY(!read("bare.svg").section("</desc>", 1).contains("Zenodo"));
        QCOMPARE(figure("scatter @a.safetensors --out @table.csv").status, 0);
        QVERIFY(read("table.csv").contains("'=1+1,"));
    }

    void aGermanLocaleChangesNothing()
    {
        QCOMPARE(figure("fit @a.safetensors --font-size 8.5 --out @usual.svg").status, 0);
        m_variables.insert("LC_ALL", "de_DE.UTF-8");
        const Outcome outcome = figure("fit @a.safetensors --font-size 8.5 --out @german.svg");
        m_variables.remove("LC_ALL");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(read("german.svg"), read("usual.svg"));
    }

    void mistakesAreNamed_data()
    {
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("words");
        const std::initializer_list<std::tuple<const char*, int, const char*>> cases{
            {"pie --out @old.svg", 2, "histogram"},
            {"scatter --out @old.jpg", 2, ".pdf"},
            {"scatter --measure r2 --out @old.svg", 2, "does not take --measure"},
            {"scatter --width nan --out @old.svg", 2, "--width"},
            {"field --out @old.svg", 2, "at least 1 file"},
            {"field @a.safetensors --measure size --out @old.svg", 2, "entropy"},
            {"fit @a.safetensors --head 1 --out @old.svg", 2, "such as 5.1"},
            {"fit @a.safetensors --head 3.0 --out @old.svg", 1, "0.0 to 2.3"},
            {"fit @encoder.safetensors --curve anchored --out @old.svg", 1, "no anchored curve"},
            {"fit --model Yi-6B --out @old.svg", 1, "only its γ"},
            {"field @damaged.safetensors --out @old.svg", 1, "damaged.safetensors"},
            {"field @a.safetensors --out @old.tex", 1, "no LaTeX table"},
            {"scatter --search nothing --out @old.svg", 1, "no measurement"}};
        for (const auto& [arguments, status, words] : cases)
            QTest::newRow(arguments) << status << QString(words);
    }

    void mistakesAreNamed()
    {
        QFETCH(int, status);
        QFETCH(QString, words);
        m_scratch.write("old.svg", "mine");
        const Outcome outcome = figure(QTest::currentDataTag());
        QCOMPARE(outcome.status, status);
        QVERIFY2(outcome.err.startsWith("error: ") && outcome.err.contains(words), qPrintable(outcome.err));
        QCOMPARE(outcome.err.count(u'\n'), 1);
        QCOMPARE(read("old.svg"), "mine");
    }
};

QTEST_GUILESS_MAIN(TestFigureCommand)
#include "test_figure_command.moc"
