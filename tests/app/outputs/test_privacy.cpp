// What is written to be passed on holds neither the user's text nor their folders.
#include "core/base/file.h"
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/stored.h"

#include <QCborArray>
#include <QCborMap>
#include <QRegularExpression>
#include <QtEndian>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

constexpr std::string_view sentence = "The merger with Quillfeather closes on the ninth of March.";

/// A file's bytes, followed by all that is packed or encoded in them.
QByteArray unpacked(const fs::path& file)
{
    const QByteArray bytes = QByteArray::fromStdString(bytesOf(file));
    QByteArray all = bytes;
    for (const auto& picture : QRegularExpression("base64,([^\"]*)").globalMatch(QString::fromLatin1(bytes)))
        all += QByteArray::fromBase64(picture.captured(1).toLatin1());
    const QCborMap parts =
        file.extension() == ".gamma-light" ? QCborValue::fromCbor(bytes).toMap() : QCborMap();
    for (const auto& [name, part] : parts) {
        const quint32 size = qToBigEndian(static_cast<quint32>(part[0].toInteger()));
        if (part.isArray())
            all += qUncompress(QByteArray(reinterpret_cast<const char*>(&size), 4) + part[1].toByteArray());
    }
    return all;
}

/// Which of the secrets a file gives away.
QStringList secretsIn(const fs::path& file, std::span<const std::int32_t> ids)
{
    QStringList numbers;
    for (const std::int32_t id : ids)
        numbers << QString::number(id);
    // A light profile's numbers: zigzag varints.
    QByteArray varints;
    for (const std::int32_t id : ids) {
        int rest = 2 * id;
        for (; rest >= 128; rest >>= 7)
            varints += static_cast<char>(rest | 128);
        varints += static_cast<char>(rest);
    }
    const std::multimap<QString, QByteArray> secrets{
        {"ids",
         QByteArray(reinterpret_cast<const char*>(ids.data()), static_cast<qsizetype>(ids.size_bytes()))},
        {"ids", varints},
        {"ids in a list", numbers.join(", ").toUtf8()},
        {"ids in a row", numbers.join(',').toUtf8()},
        {"text", "Quillfeather"},
        {"folder", "Acme"},
        {"path", fs::current_path().c_str()}};
    const QByteArray all = unpacked(file);
    QStringList found;
    for (const auto& [name, secret] : secrets) {
        if (all.contains(secret))
            found << name;
    }
    return found;
}

bool isOwnersAlone(const fs::path& path)
{
    return (fs::status(path).permissions() & (fs::perms::group_all | fs::perms::others_all)) ==
           fs::perms::none;
}

} // namespace

class TestPrivacy : public QObject {
    Q_OBJECT

    std::optional<Desk> m_desk;
    QString m_home;

    /// @ is the private folder, whose name has a space.
    Outcome run(const QString& line) const
    {
        return runProgram(line.split(' ').replaceInStrings("@", m_home));
    }

    QString succeedHere(const QString& line) const
    {
        const Outcome outcome = run(line);
        if (outcome.status != 0)
            fail("{}: {}", line.toStdString(), outcome.err.toStdString());
        return outcome.out;
    }

private slots:
    void init()
    {
        m_desk.emplace();
        const std::string home = "Acme, 2026: plans/";
        m_home = (*m_desk / home).c_str();
        m_desk->write(home + "secret-name.txt", std::string(sentence) + bytesOf(sourceFolder() / "LICENSE"));
        for (const char* name : {"M", "run/checkpoint-1", "run/checkpoint-2", "run/checkpoint-3"})
            setKeys(m_desk->copy(oracleFolder("tiny") / "llama", home + name) / "config.json",
                    {{"_name_or_path", home + "base"}, {"data_dir", m_home.toStdString() + "data"}});
        fs::resize_file(*m_desk / (home + "run/checkpoint-3/model.safetensors"), 5000);
        fs::create_directory("out");
    }

    void noFileForOthersHasTheTextOrTheFolder()
    {
        const QString input = " --text @secret-name.txt --length 128 --sequences 2";
        succeedHere("profile @M --keep-tokens --out whole.safetensors" + input);
        succeedHere("profile @M --keep-tokens --out whole.gamma-light" + input);
        const std::vector<std::int32_t> all = loadProfile("whole.safetensors").input.ids;
        const auto ids = std::span(all).subspan(2, 10);
        // So the search would find them.
        for (const char* file : {"whole.safetensors", "whole.gamma-light"})
            QCOMPARE(secretsIn(file, ids), (QStringList{"folder", "ids", "path"}));

        QStringList numbers;
        for (const std::int32_t id : std::span(all).first(128))
            numbers << QString::number(id);
        m_desk->write(m_home.toStdString() + "ids.txt", numbers.join(' ').toStdString());
        m_desk->write("list.txt", m_home.toStdString() + "M\n");
        m_desk->write(m_home.toStdString() + "rows.csv", "model,gamma\na,0.5\n");
        const fs::path qwen =
            m_desk->copy(oracleFolder("experiments") / "exportable/qwen2", m_home.toStdString() + "qwen");
        setKeys(qwen / "config.json", {{"_name_or_path", qwen.c_str()}});
        for (const char* line :
             {"profile @M --out out/p.safetensors --curves out/curves.csv --table out/heads.tex --add",
              "profile @M --tokenizer @M --out out/p.gamma-light", "batch list.txt --out out/batch",
              "series @run --profiles out/steps --out out/series.json --table out/series.csv",
              "diff @M @run/checkpoint-1 --out out/diff.json --table out/diff.md",
              "plan @M --cache 0.5 --out out/plan.json --export duo out/duo --add",
              "heads @M --out out/heads.json", "ablate @M --head 0.1 --out out/ablate.json",
              "sweep @M --theta-scale 1,2 --out out/sweep.json", "window-cost @M --out out/window.json"})
            succeedHere(line + input);
        for (const char* line :
             {"profile @M --token-ids @ids.txt --out out/ids.safetensors",
              "plan @qwen --random --length 128 --cache 0.7 --export layers out/layers.json",
              "probe @M --distance 4 --trials 1 --out out/probe.json", "import @rows.csv",
              "figure field whole.safetensors --out out/field.svg",
              "figure scatter --source mine --out out/mine.csv",
              "report whole.safetensors out/series.json out/diff.json --out out/report.html"})
            succeedHere(line);
        succeedHere("series @run --keep-tokens --out series.json" + input);
        succeedHere("report series.json --out out/from-whole.html");
        QVERIFY(unpacked("out/from-whole.html").contains("checkpoint-3 was left out. model.safetensors:"));
        for (const LibraryEntry& entry : readLibrary().entries)
            copyEntry(entry.file, "out" / entry.file.filename());

        int files = 0;
        for (const fs::directory_entry& file : fs::recursive_directory_iterator("out")) {
            if (!file.is_regular_file())
                continue;
            ++files;
            const QStringList found = secretsIn(file, ids);
            QVERIFY2(found.isEmpty(), qPrintable(file.path().c_str() + (": " + found.join(", "))));
        }
        QCOMPARE(files, 28);
        VERIFY_NEAR(printedBy("show out/p.safetensors").at_pointer("/pairs/gamma").as_double(),
                    printedBy("show whole.safetensors").at_pointer("/pairs/gamma").as_double(), 1e-6);
        QVERIFY(run("import out/p.safetensors").err.contains("has this already"));
    }

    void theBuiltInTextAndRandomTokensAreNoSecret()
    {
        for (const QString input : {"", " --random"}) {
            succeedHere("profile @M --length 64 --sequences 2 --out p.safetensors" + input);
            QCOMPARE(loadProfile("p.safetensors").input.ids.size(), 128U);
            QVERIFY(!isOwnersAlone("p.safetensors"));
        }
    }

    void theLibraryAndTheCachesAreTheOwnersAlone()
    {
        const QString input = " --text @secret-name.txt --length 64 --sequences 2 --add";
        succeedHere("profile @M --out p.safetensors" + input);
        succeedHere("series @run" + input);
        const fs::path file = readLibrary().entries.at(0).file;
        renameEntry(file, "mine");
        QCOMPARE(loadProfile(file).input.ids.size(), 128U);
        for (const char* folder : {"library", "cache/gamma-atlas"}) {
            for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder))
                QVERIFY2(isOwnersAlone(entry), entry.path().c_str());
        }
        renameEntry("p.safetensors", "theirs");
        QVERIFY(!isOwnersAlone("p.safetensors") && !unpacked("p.safetensors").contains("Acme"));

        // As an earlier version left the standard one.
        qunsetenv("GAMMA_ATLAS_LIBRARY");
        qputenv("XDG_DATA_HOME", (*m_desk / "data").c_str());
        fs::create_directories("data/gamma-atlas/library");
        succeedHere("list");
        QVERIFY(isOwnersAlone("data/gamma-atlas/library"));
    }

    void aProfileWithoutThemStillFindsItsModelAndTextHere()
    {
        succeedHere("profile @M --text @secret-name.txt --length 64 --sequences 2 --out p.safetensors");
        succeedHere("figure map p.safetensors --out map.svg");
        const QString diff = "diff p.safetensors @run/checkpoint-1 --json";
        QVERIFY(succeedHere(diff).contains("\"paired\": true"));

        fs::remove_all("cache"); // as on another machine
        const QString error = run(diff).err;
        QVERIFY2(error.contains("does not hold the tokens. Give that input with --text."), qPrintable(error));
        QVERIFY(succeedHere(diff + " --text @secret-name.txt").contains("\"paired\": true"));
        m_desk->write("other.txt", bytesOf(sourceFolder() / "LICENSE"));
        QVERIFY(succeedHere(diff + " --text other.txt").contains("\"paired\": false"));
    }

    void aResumedSeriesNamesTodaysText()
    {
        succeedHere("series @run --length 64 --text @secret-name.txt");
        fs::copy_file(m_home.toStdString() + "secret-name.txt", "public.txt");
        succeedHere("series @run --length 64 --text public.txt --out series.json");
        succeedHere("report series.json --out report.html");
        const QByteArray report = unpacked("report.html");
        QVERIFY(report.contains("measured before") && report.contains("public.txt") &&
                !report.contains("secret-name"));
    }

    void aSavedCommandRepeatsTheRun()
    {
        for (const char* name : {"runA/final", "runB/final", "runB/other", "-dash"})
            m_desk->copy(oracleFolder("tiny") / "llama", name);
        for (const char* name : {"a/x.txt", "b/x.txt", "-t.txt"})
            m_desk->write(name, bytesOf(sourceFolder() / "LICENSE"));
        for (const QString line :
             {"diff runA/final runB/final", "diff runA/final runB/other --text a/x.txt b/x.txt",
              "diff ./-dash runA/final --text ./-t.txt", "heads ./-dash --tokenizer ./-dash"}) {
            const json::value first = printedBy(line + " --length 64");
            const QString command = first.at("command").as_string().c_str();
            const json::value again = printedBy(command.section(' ', 1));
            for (const char* key : {"model", "input", "command"})
                QCOMPARE(toJsonText(again.at(key)), toJsonText(first.at(key)));
            QCOMPARE(command.section(' ', 1, 2), line.section(' ', 0, 1));
        }
    }

    void anEscapeCodeInANameIsShownAsText()
    {
        for (const QString code : {"\x1b[2J", "\u009b2J", "\a"}) {
            const QString folder = "run" + code;
            for (const QString step : {"/checkpoint-1", "/checkpoint-2"})
                m_desk->copy(oracleFolder("tiny") / "llama", (folder + step + code).toStdString());
            m_desk->write((folder + "/checkpoint-3" + code + "/config.json").toStdString(), "damaged");
            for (const QString& line :
                 {"series " + folder, "series " + folder + " --json",
                  QString("diff %1/checkpoint-1%2 %1/checkpoint-2%2").arg(folder, code)}) {
                const Outcome outcome = run(line + " --length 64");
                QVERIFY2(outcome.status == 0 && !(outcome.out + outcome.err).contains(code[0]),
                         qPrintable(line));
                QVERIFY2((outcome.out + outcome.err).contains("\\u00"), qPrintable(outcome.out));
            }
        }
    }

    void cleanup() { m_desk.reset(); }
};

QTEST_GUILESS_MAIN(TestPrivacy)
#include "test_privacy.moc"
