// What is reused, joined or paired was made in the same way, and nothing else is replaced.
#include "core/library/library.h"
#include "core/profile/profile_file.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/program.h"
#include "tests/support/stored.h"
#include "tests/support/variant.h"

#include <QFile>
#include <QProcess>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

void sharpenQueries(const fs::path& model)
{
    editTensorsIn(model, [](Tensors& tensors) {
        for (float& value : tensors.at("model.layers.1.self_attn.q_proj.weight").values)
            value *= 4;
    });
}

/// Turns the ordinary ids round in the tokenizer, and with `rows` in the weights too, which is then the same
/// function of a text.
void permute(const fs::path& model, bool rows)
{
    constexpr int first = 100;
    constexpr int end = 1000;
    json::value tokenizer = readJson(model / "tokenizer.json", 10'000'000);
    for (auto& entry : tokenizer.at("model").at("vocab").as_object()) {
        if (const std::int64_t id = entry.value().as_int64(); id >= first && id < end)
            entry.value() = first + end - 1 - id;
    }
    setKeys(model / "tokenizer.json", tokenizer.as_object());
    editTensorsIn(model, [&](Tensors& tensors) {
        for (const char* name : {"model.embed_tokens.weight", "lm_head.weight"}) {
            const auto row = [&](std::ptrdiff_t id) { return tensors.at(name).values.begin() + 64 * id; };
            for (int id = first; rows && 2 * id < first + end; ++id)
                std::swap_ranges(row(id), row(id + 1), row(first + end - 1 - id));
        }
    });
}

bool resumed(const QString& line)
{
    return toJsonText(printedBy(line).at("notes")).find("measured before") != std::string::npos;
}

/// Adds a tensor of 2.1 GB of zeros, which takes no room on the disk. Returns where it starts.
qint64 makeLarge(const fs::path& model)
{
    constexpr qint64 bytes = 2'100'000'000;
    const std::string whole = bytesOf(model / "model.safetensors");
    const auto size = *reinterpret_cast<const std::uint64_t*>(whole.data());
    const std::string data = whole.substr(8 + size);
    json::value tensors = parseJson(whole.substr(8, size), "the header");
    tensors.as_object()["extra.weight"] = {{"dtype", "F32"},
                                           {"shape", json::array{bytes / 4}},
                                           {"data_offsets", json::array{data.size(), data.size() + bytes}}};
    const std::string header = toJsonText(tensors);
    const std::uint64_t length = header.size();
    QFile file(model / "model.safetensors");
    if (!file.open(QFile::WriteOnly))
        fail("the model cannot be rewritten.");
    const qint64 start = file.write(
        QByteArray::fromStdString(std::string(reinterpret_cast<const char*>(&length), 8) + header + data));
    file.resize(start + bytes);
    return start;
}

/// By this process and the children that it has waited for.
double bytesRead()
{
    QFile counts("/proc/self/io");
    return counts.open(QFile::ReadOnly) ? counts.readLine().mid(7).toDouble() : noValue;
}

} // namespace

class TestReuse : public QObject {
    Q_OBJECT

    std::optional<Desk> m_desk;

    void addRun(const std::string& name, std::initializer_list<int> steps) const
    {
        for (const int step : steps)
            m_desk->copy(tiny(), formatted("{}/checkpoint-{}", name, step));
    }

private slots:
    void init() { m_desk.emplace(); }

    void twoRunsKeepTheirProfilesApart()
    {
        addRun("runA", {1, 2});
        addRun("runB", {2, 3});
        sharpenQueries("runB/checkpoint-2");
        const QString flags = " --length 64 --profiles keep";
        succeed("series runA" + flags);
        const std::string kept = bytesOf("keep/step-2.safetensors");
        const json::value second = printedBy("series runB" + flags);
        QVERIFY(bytesOf("keep/step-2.safetensors") == kept);
        QCOMPARE(printedBy("series keep").at("points").as_array().size(), 2U);
        const QString inner = QString::fromStdString(toJsonText(second.at("notes")))
                                  .section("these are in ", 1)
                                  .section(' ', 0, 0);
        QCOMPARE(printedBy("series keep/" + inner).at_pointer("/points/0/fingerprint"),
                 second.at_pointer("/points/0/fingerprint"));

        // A run that goes on stays where it was. One that was trained again replaces nothing.
        addRun("runA", {4});
        succeed("series runA" + flags);
        QCOMPARE(printedBy("series keep").at("points").as_array().size(), 3U);
        sharpenQueries("runA/checkpoint-2");
        succeed("series runA" + flags);
        QVERIFY(bytesOf("keep/step-2.safetensors") == kept);
        QVERIFY(refusalOf("series keep").contains("both of step 2"));
    }

    void twoEntriesOfOneNameAreBothKept()
    {
        for (const char* owner : {"alice", "bob"})
            setKeys(m_desk->publish(tiny(), owner, "r") / "config.json",
                    {{"max_position_embeddings", 128}, {"rms_norm_eps", 1e-8 * owner[0]}});
        for (const QString owner : {"alice", "bob", "bob", "alice"})
            succeed("entry " + owner + "/r --out entries");
        QCOMPARE(loadProfile("entries/r-text.gamma-light").identity.name, "alice/r");
        const QString checked = succeed("entry --check entries");
        QVERIFY2(checked.count("ok ") == 4 && checked.count("bob-r-entry/") == 2, qPrintable(checked));
    }

    void anyByteOfALargeModelCountsAndIsReadOnlyOnce()
    {
        addRun("run", {1});
        const qint64 start = makeLarge("run/checkpoint-1");
        m_desk->write("list.txt", "run/checkpoint-1\n");
        QTest::qSleep(50); // a file that has only just changed is not remembered
        const QString batch = "batch list.txt --out out --only text --length 64";
        const QString series = "series run --length 64";
        QVERIFY(succeed(batch).contains("1 done") && !resumed(series));
        const double before = bytesRead();
        QVERIFY(succeed(batch).contains("1 skipped"));
        QCOMPARE_LT(bytesRead() - before, 21e6);
        QVERIFY(resumed(series));

        // What version 1.2 stored of this model still finds it.
        const Profile first = loadProfile(readLibrary("out").entries.at(0).file);
        Profile old = first;
        old.identity.fingerprint = std::exchange(old.identity.sampledFingerprint, "");
        QVERIFY(old.identity.fingerprint != first.identity.fingerprint &&
                sameWeights(old.identity, first.identity));
        old.identity.source = fs::absolute("run/checkpoint-1");
        saveProfile(old, "old.safetensors", Audience::Owner);
        succeed("figure map old.safetensors --out map.svg");

        // Between two of its samples, and with the time put back.
        const fs::path weights = "run/checkpoint-1/model.safetensors";
        const auto time = fs::last_write_time(weights);
        QFile file(weights);
        QVERIFY(file.open(QFile::ReadWrite) && file.seek(start + 100'000) && file.putChar(1));
        file.close();
        fs::last_write_time(weights, time);
        QVERIFY(succeed(batch).contains("1 done") && !resumed(series));
        const std::vector<LibraryEntry> both = readLibrary("out").entries;
        QCOMPARE(both.at(0).identity.sampledFingerprint, both.at(1).identity.sampledFingerprint);
        QVERIFY(!sameWeights(both[0].identity, both[1].identity));
    }

    void aBatchMeasuresAgainWhatReadsOtherTokensOrRunsElsewhere()
    {
        m_desk->copy(tiny(), "M");
        m_desk->write("list.txt", "M\n");
        m_desk->write(
            "chats.jsonl",
            QString(R"({"messages": [{"role": "user", "content": "What are the terms of this work?"}]})"
                    "\n")
                .repeated(40)
                .toStdString());
        const QString batch = "batch list.txt --out out --only text --length 64 --text chats.jsonl";
        const auto measuresOnce = [](const QString& line) {
            return succeed(line).contains("1 done") && succeed(line).contains("1 skipped");
        };
        QVERIFY(measuresOnce(batch));
        m_desk->write("M/chat_template.jinja",
                      "{% for m in messages %}<{{ m.role }}>{{ m.content }}{% endfor %}");
        QVERIFY(measuresOnce(batch));
        permute("M", false);
        QVERIFY(measuresOnce(batch));
        QVERIFY(measuresOnce(batch + " --device reference"));
        QCOMPARE(readLibrary("out").entries.size(), 4U);
    }

    void aBaseReadsConversationsWithItsFineTunesTemplate()
    {
        for (const char* name : {"base", "tuned"})
            m_desk->copy(tiny(), name);
        const json::object turn{{"role", "user"}, {"content", bytesOf(sourceFolder() / "LICENSE")}};
        m_desk->write("chats.jsonl", toJsonText(json::object{{"messages", json::array(1, turn)}}));
        m_desk->write("tuned/chat_template.jinja", "<{{ messages[0].role }}>{{ messages[0].content }}");
        const QString input = " --text chats.jsonl --length 64";
        const auto digestOf = [&](const QString& line) {
            return printedBy(line + input).at_pointer("/input/digest");
        };
        QVERIFY(digestOf("profile tuned") != digestOf("profile base"));
        for (const QString pair : {"base tuned", "tuned base"}) {
            const json::value diff = printedBy("diff " + pair + input);
            const std::string notes = toJsonText(diff.at("notes"));
            QVERIFY(diff.at("paired").as_bool());
            QVERIFY(notes.find("model's chat template") != std::string::npos &&
                    notes.find("plain") == std::string::npos);
        }

        m_desk->write("tuned/chat_template.jinja", "{% include 'other' %}");
        QVERIFY(refusalOf("profile tuned" + input).contains("lines with --plain-chat"));
        QVERIFY(digestOf("profile tuned --plain-chat") == digestOf("profile base"));
    }

    void aSeriesAndABatchSeeAnEditInTheCache()
    {
        const fs::path snapshot = m_desk->publish(tiny(), "lab", "m");
        m_desk->write("list.txt", "lab/m\n");
        const QString series = "series lab/m --revisions main --length 64";
        const auto bothMeasure = [&] {
            return !resumed(series) && resumed(series) &&
                   succeed("batch list.txt --out out --only text --length 64").contains("1 done");
        };
        QVERIFY(bothMeasure());
        setKeys(snapshot / "config.json", {{"rms_norm_eps", 0.5}});
        QVERIFY(bothMeasure());
        sharpenQueries(snapshot);
        QVERIFY(bothMeasure());
        QVERIFY(!resumed(series + " --device reference"));
    }

    void anotherTokenizerReadsTheTextItself()
    {
        addRun("run", {1, 2});
        permute("run/checkpoint-2", true);
        m_desk->write("book.txt", bytesOf(sourceFolder() / "LICENSE"));
        for (const QString input : {"", " --text book.txt", " --text book.txt --keep-tokens"}) {
            succeed("profile run/checkpoint-1 --length 200 --out p.safetensors" + input);
            const json::value diff = printedBy("diff p.safetensors run/checkpoint-2");
            QVERIFY(!diff.at("paired").as_bool());
            for (const json::value& head : diff.at("heads").as_array())
                QVERIFY(!head.at("changed").as_bool() &&
                        std::abs(head.at("delta").to_number<double>()) < 1e-5);
            const json::value series = printedBy("series run --length 200" + input);
            VERIFY_NEAR(series.at_pointer("/points/1/pairs/gamma").as_double(),
                        series.at_pointer("/points/0/pairs/gamma").as_double(), 1e-5);
        }
        // The same ids are not the same tokens.
        QString ids;
        for (int id = 100; id < 300; ++id)
            ids += QString::number(id) + ' ';
        m_desk->write("ids.txt", ids.toStdString());
        QVERIFY(
            !printedBy("diff run/checkpoint-1 run/checkpoint-2 --token-ids ids.txt").at("paired").as_bool());
        fs::remove("run/checkpoint-2/tokenizer.json");
        QVERIFY(refusalOf("diff p.safetensors run/checkpoint-2").contains("--tokenizer"));
    }

    void profilesThatWereMeasuredOtherwiseAreNotJoined()
    {
        addRun("run", {1, 2});
        m_desk->write("book.txt", bytesOf(sourceFolder() / "LICENSE"));
        succeed("profile run/checkpoint-1 --length 200 --out a.safetensors");
        for (const auto& [flags, words] : {std::pair("--theta-scale 4", "θ scales differ (1 and 4)"),
                                           {"--anchor-width 1", "anchor widths differ"},
                                           {"--precision int8", "precisions differ"},
                                           {"--random", "kinds of input differ"},
                                           {"--text book.txt", "texts differ"}}) {
            succeed(QString("profile run/checkpoint-2 --length 200 --out b.safetensors ") + flags);
            QVERIFY2(refusalOf("series a.safetensors b.safetensors").contains(words), flags);
        }
    }

    void aChangedDigitInAResultOrAnImportIsDamage()
    {
        m_desk->copy(tiny(), "M");
        succeed("heads M --length 64 --out heads.json");
        succeed("import " + QString(m_desk->write("rows.csv", "model,gamma\na,0.512\n").c_str()));
        const fs::path import = readLibrary().entries.at(0).file;
        const std::string result = bytesOf("heads.json");
        m_desk->write(
            "heads.json",
            QString::fromStdString(result).replace("\"threshold\": 0.3", "\"threshold\": 0.4").toStdString());
        m_desk->write(import.string(),
                      QString::fromStdString(bytesOf(import)).replace("0.512", "0.612").toStdString());
        QVERIFY(refusalOf("figure heads heads.json --out a.svg").contains("damaged"));
        QVERIFY(mentions(readLibrary().problems, "damaged"));

        // Another layout is none.
        QProcess python;
        m_desk->write("heads.json", result);
        python.start(oraclePython().c_str(), {"-m", "json.tool", "--sort-keys", "heads.json", "pretty.json"});
        QVERIFY(python.waitForFinished(-1));
        succeed("figure heads pretty.json --out a.svg");
    }

    void cleanup() { m_desk.reset(); }
};

QTEST_GUILESS_MAIN(TestReuse)
#include "test_reuse.moc"
