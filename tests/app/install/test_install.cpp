#include "core/base/json.h"
#include "core/io/files.h"
#include "core/io/version.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/scratch.h"

#include <QProcess>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

/// Runs a program with no environment but the system's PATH; `out` has all that it printed.
Outcome runBare(const fs::path& program, const QStringList& arguments)
{
    QProcess process;
    process.setEnvironment({"PATH=/usr/bin:/bin"});
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(program.c_str(), arguments);
    const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAll()};
}

QString textOf(const fs::path& path)
{
    return QString::fromStdString(readText(path, 1 << 20));
}

std::string blockOfTheManual(const QString& language, int number = 1)
{
    const QString page = textOf(sourceFolder() / "docs/library.md");
    return page.section("```" + language + '\n', number, number).section("```", 0, 0).toStdString();
}

} // namespace

#define VERIFY_RUNS(outcome)                                                                                 \
    do {                                                                                                     \
        const Outcome& ran = (outcome);                                                                      \
        QVERIFY2(ran.status == 0, qPrintable(ran.out));                                                      \
    } while (false)

class TestInstall : public QObject {
    Q_OBJECT

    Scratch m_scratch;
    fs::path m_prefix = m_scratch / "moved prefix";

private slots:
    void initTestCase()
    {
        VERIFY_RUNS(runBare(CMAKE_PROGRAM,
                            {"--install", buildFolder().c_str(), "--prefix", (m_scratch / "first").c_str()}));
        fs::rename(m_scratch / "first", m_prefix);
    }

    void loadsNothingFromTheBuild()
    {
        const QString libraries = runBare("ldd", {(m_prefix / "bin/gamma-atlas").c_str()}).out;
        QVERIFY2(libraries.count(m_prefix.c_str()) == 1 && !libraries.contains("not found"),
                 qPrintable(libraries));
        QVERIFY(!libraries.contains(buildFolder().c_str()));
    }

    void hasADesktopEntryWithItsIcon()
    {
        const QString entry = textOf(m_prefix / "share/applications/gamma-atlas.desktop");
        QVERIFY(entry.contains("\nExec=gamma-atlas ") && entry.contains("\nIcon=gamma-atlas\n"));
        QVERIFY(textOf(m_prefix / "share/icons/hicolor/scalable/apps/gamma-atlas.svg").contains("<svg"));
    }

    void programsBuildAgainstIt()
    {
        std::string includes;
        const fs::path headers = m_prefix / "include/gamma-atlas";
        for (const fs::directory_entry& header : fs::recursive_directory_iterator(headers)) {
            if (header.is_regular_file())
                includes += formatted("#include <{}>\n", header.path().lexically_relative(headers).string());
        }
        m_scratch.write("example/headers.cpp", includes);
        m_scratch.write("example/main.cpp", blockOfTheManual("cpp"));
        m_scratch.write("example/experiments.cpp", blockOfTheManual("cpp", 2));
        m_scratch.write("example/CMakeLists.txt",
                        blockOfTheManual("cmake") +
                            "target_sources(example PRIVATE headers.cpp)\n"
                            "add_executable(experiments experiments.cpp)\n"
                            "target_link_libraries(experiments PRIVATE GammaAtlas::core)\n");
        const QString folder = (m_scratch / "example").c_str();
        VERIFY_RUNS(runBare(CMAKE_PROGRAM, {"-S", folder, "-B", folder, "-GNinja",
                                            QString("-DCMAKE_MAKE_PROGRAM=") + NINJA_PROGRAM,
                                            QString("-DCMAKE_CXX_COMPILER=") + COMPILER,
                                            QString("-DCMAKE_PREFIX_PATH=") + m_prefix.c_str()}));
        VERIFY_RUNS(runBare(CMAKE_PROGRAM, {"--build", folder}));
    }

    void theProgramOfTheManualPrintsTheCommandsGamma()
    {
        const QString model = (oracleFolder("tiny") / "gpt2").c_str();
        const Outcome example = runBare(m_scratch / "example/example", {model});
        VERIFY_RUNS(example);
        const QString printed =
            runBare(m_prefix / "bin/gamma-atlas", {"profile", model, "--preset", "quick", "--json"}).out;
        const json::value result =
            parseJson(printed.mid(printed.indexOf("{\"")).section('\n', 0, 0).toStdString(), "stdout");
        VERIFY_NEAR(example.out.section(' ', 1, 1).chopped(1).toDouble(),
                    JsonView(result, "stdout")["pairs"]["gamma"].finite(), 1e-4);
    }

    void theOtherRunsADiffAndAPlanAsTheCommandsDo()
    {
        const QString before = (oracleFolder("tiny") / "gpt2").c_str();
        const QString after = (oracleFolder("tiny") / "llama").c_str();
        const QString saved = (m_scratch / "plan.json").c_str();
        const Outcome example = runBare(m_scratch / "example/experiments", {before, after, saved});
        VERIFY_RUNS(example);
        const auto printed = [](QStringList arguments) {
            return parseJson(runProgram(arguments << "--preset" << "quick" << "--json").out.toStdString(),
                             "stdout");
        };
        QCOMPARE(example.out.section('\n', 0, 0).toStdString(),
                 JsonView(printed({"diff", before, after}), "stdout")["meaning"].text());
        const json::value plan = printed({"plan", after, "--cache", "50%"});
        QCOMPARE(toJsonText(readJson(saved.toStdString(), 1 << 20).at("windows")),
                 toJsonText(plan.at("windows")));
    }

    void onlyWhatDrawsLoadsQtGui()
    {
        const QString model = (oracleFolder("tiny") / "llama").c_str();
        const QString saved = (m_scratch / "saved.json").c_str();
        const auto loading = [&](const QStringList& arguments) {
            return runBare("env",
                           QStringList{"LD_DEBUG=files", (m_prefix / "bin/gamma-atlas").c_str()} + arguments);
        };
        const Outcome plan = loading({"plan", model, "--preset", "quick", "--cache", "50%", "--out", saved});
        VERIFY_RUNS(plan);
        QVERIFY(plan.out.contains("libQt6Core"));
        for (const char* library : {"libQt6Gui", "libQt6Widgets", "libtorch"})
            QVERIFY2(!plan.out.contains(library), library);

        const Outcome figure = loading({"figure", "plan", saved, "--out", (m_scratch / "plan.svg").c_str()});
        VERIFY_RUNS(figure);
        QVERIFY(figure.out.contains("libQt6Gui") && !figure.out.contains(buildFolder().c_str()));
    }

    void givesTheVersionOfTheRecipe()
    {
        const QString version = QString::fromUtf8(programVersion());
        QCOMPARE(runBare(m_prefix / "bin/gamma-atlas", {"--version"}).out, "gamma-atlas " + version + '\n');
        QVERIFY(textOf(sourceFolder() / "packaging/recipe.yaml").contains("  version: " + version + '\n'));
    }

    void withNoDisplayTheProgramNamesTheCommands()
    {
        const Outcome outcome = runProgram({});
        QCOMPARE(outcome.status, 1);
        QVERIFY2(outcome.err.startsWith("error: there is no display"), qPrintable(outcome.err));
        QVERIFY(outcome.err.contains("profile") && outcome.err.contains("figure"));
        QCOMPARE(outcome.err.count('\n'), 1);
    }

    void hasAnExampleInEveryHelp()
    {
        const QString help = runProgram({"--help"}).out;
        QVERIFY(help.contains("Example:"));
        QStringList commands;
        for (const QString& line :
             help.section("BROWSE THE ATLAS:", 1).section("Example:", 0, 0).split('\n')) {
            if (line.size() > 2 && line.startsWith("  ") && line[2].isLetter())
                commands << line.section(' ', 2, 2);
        }
        QVERIFY2(commands.contains("profile") && commands.contains("batch"), qPrintable(help));
        for (const QString& command : commands) {
            const Outcome outcome = runProgram({command, "--help"});
            QCOMPARE(outcome.status, 0);
            const QString example = outcome.out.section("Example:", 1).simplified();
            QVERIFY2(example.startsWith("gamma-atlas " + command), qPrintable(outcome.out));
            for (const QString& word : example.split(' ')) {
                if (word.startsWith("--"))
                    QVERIFY2(outcome.out.section("Example:", 0, 0).contains(word), qPrintable(example));
            }
        }
    }
};

QTEST_GUILESS_MAIN(TestInstall)
#include "test_install.moc"
