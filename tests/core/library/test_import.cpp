#include "core/atlas/published.h"
#include "core/atlas/table.h"
#include "core/base/limits.h"
#include "core/library/imports/import.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

#include <algorithm>

using namespace ga;

namespace {

/// JSON is easier to read here with single quotes.
std::string jsonOf(std::string text)
{
    std::ranges::replace(text, '\'', '"');
    return text;
}

const std::string fieldFile = jsonOf(
    "{'model': 'lab/tiny', 'theta': 10000, 'fit_distances': [30, 50, 100, 200],"
    " 'gamma_matrix': [[0.5, NaN, 1.5], [2, 0.25, 1]], 'r2_matrix': [[0.99, 0.0, 0.5], [0.9, 0.9, 0.9]],"
    " 'summary': {'gamma_global_fit': 0.9, 'r2_global': 0.97}}");

const std::string resultFile =
    jsonOf("{'model': 'gpt2', 'theta': null, 'attn_by_distance': {'100': {'mean_across_seeds': 0.01},"
           " '10': {'mean_across_seeds': 0.5}, '50': {'mean_across_seeds': 0.02},"
           " '200': {'mean_across_seeds': 0.005}, '500': {'mean_across_seeds': NaN}},"
           " 'fit_power_law': {'gamma': 1.0}, 'gamma_CI_95': {'lo': 0.8, 'hi': 1.3}}");

std::string tableOf(const Import& import)
{
    return atlasTable(import.measurements, TableFormat::Csv);
}

} // namespace

class TestImport : public QObject {
    Q_OBJECT

    Import read(std::string_view text, const char* name = "runs.csv") const
    {
        return readImport(m_scratch.write(name, text));
    }

    test::Scratch m_scratch;

private slots:
    void tablesReadTheSameHoweverTheyWereSaved_data()
    {
        QTest::addColumn<QByteArray>("text");
        const auto add = [](const char* name, const char* text) { QTest::newRow(name) << QByteArray(text); };
        add("clean", "model,corpus,gamma,r2,theta\nlab/a,text,0.75,0.985,10000\nb,random,1.125,,\n");
        add("German", "model;corpus;gamma;r2;theta\r\nlab/a;text;0,75;0,985;10.000\r\nb;random;1,125;;\r\n");
        add("quoted commas",
            "model,corpus,gamma,r2,theta\nlab/a,text,\"0,75\",\"0,985\",10 000\nb,random,\"1,125\"");
        add("thousands",
            "model,corpus,gamma,r2,theta\nlab/a,text,0.75,0.985,\"10,000\"\nb,random,1.125,NA,-\n");
        add("tabs",
            "\xEF\xBB\xBFModel\tCorpus\tγ\tR²\tθ\nlab/a\tText\t.75\t0.985\t1E+04\nb\tRANDOM\t1.125\n");
        add("title",
            "sep=;\nMy runs, 2026;;\n;;\n;THETA;MODEL;Gamma;R2;Corpus;\n\n;1e4; lab/a ;0.75;0.985;mongo;\n"
            ";;;;;;\n;;b;1.125;;random;\n\n");
        add("repeats", "model,corpus,gamma,r2,theta,notes\nlab/a,text,0.75,0.985,10000,\"two\nlines\"\n"
                       "model,corpus,gamma,r2,theta,notes\nb,random,1.125\nb,random,1.125\n");
    }

    void tablesReadTheSameHoweverTheyWereSaved()
    {
        QFETCH(QByteArray, text);
        const std::string table = tableOf(read(text.toStdString()));
        QCOMPARE(table.substr(table.find('\n') + 1),
                 "lab/a,a,text,mine,0.75,0.985,good,,,Phase A,,,,rotary,10000\n"
                 "b,b,random,mine,1.125,,no fit,,,Phase B,,,,,\n");
    }

    void aBadTableNamesItsLineAndCause()
    {
        VERIFY_ERROR(read("model,gamma\n\na,0,75\n"), "runs.csv, line 3: the row has more cells");
        VERIFY_ERROR(read("model;gamma\na;0,75\nb;1.125\n"), "line 3: gamma is \"1.125\"");
        VERIFY_ERROR(read("model;gamma;ci_hi\na;1;0,050\n"), "decimal mark");
        VERIFY_ERROR(read("model,gamma\na,steep\n"), "must be a number");
        VERIFY_ERROR(read("model,gamma\na,\n"), "must be a number");
        VERIFY_ERROR(read("model,gamma\na,inf\n"), "must be a number");
        for (const char* row :
             {"#DIV/0!,1,1", "#N/A,1,1", "a,#DIV/0!,1", "a,1,#NULL!", "#¡REF!,1,1", "Err:502,1,1"})
            VERIFY_ERROR(read(formatted("model,gamma,r2\n{}\n", row)), "not a spreadsheet's error");
        VERIFY_ERROR(read("model,gamma\n,1\n"), "must be a name");
        VERIFY_ERROR(read("model,gamma,r2\na,1,98\n"), "r2 is \"98\"");
        VERIFY_ERROR(read("model,gamma,corpus\na,1,code\n"), "text or random");
        VERIFY_ERROR(read("model,gamma,ci_lo,ci_hi\na,1,2,0\n"), "low end");
        VERIFY_ERROR(read("model,gamma,Gamma\na,1,2\n"), "two columns");
        VERIFY_ERROR(read("model,gamma\n\"a,1\nb,2\n"), "never closed");
        VERIFY_ERROR(read("model,gamma\n"), "no rows");
        VERIFY_ERROR(read("a,1\n"), "no row names the columns");
        VERIFY_ERROR(read(""), "no row names the columns");
    }

    void tablesPastTheLimitsAreRefused()
    {
        std::string text = "model,gamma\n";
        for (int row = 0; row <= limits::importRows; ++row)
            text += "a,1\n";
        VERIFY_ERROR(read(text), "limit of 10000 rows");
        VERIFY_ERROR(read(std::string(limits::importColumns, ',') + "x"), "limit of 1000 columns");
        VERIFY_ERROR(read(std::string(limits::importBytes + 1, ' ')), "past the limit");
    }

    void ourOwnTableImportsAgain()
    {
        std::vector<Measurement> rows = publishedMeasurements();
        for (const char* name : {"=1+1", "<b>x</b>", "a_b&c", "a \"b\"; c, d"})
            rows.push_back({.name = name, .model = {.id = name}, .gamma = -0.25});
        for (Measurement& row : rows)
            row.source = Source::Mine;
        const std::string table = atlasTable(rows, TableFormat::Csv);
        QCOMPARE(tableOf(read(table)), table);
    }

    void aResultFileKeepsItsCurveAndInterval()
    {
        const Import import = read(resultFile, "gpt2_mongo.json");
        const Measurement& row = import.measurements.at(0);
        VERIFY_NEAR(row.gamma, 1, 1e-9);
        QVERIFY(row.corpus == Corpus::Text && row.range == (Range{50, 200}) && row.ciFit.high == 1.3);
        QVERIFY(row.model.position == PositionScheme::Learned && row.model.layers == 12);
        QCOMPARE(decayOf(row)->curve.size(), 4);
        QVERIFY(import.notes.empty());
        QCOMPARE(read(resultFile, "gpt2_random.json").measurements[0].corpus, Corpus::Random);
    }

    void aResultFittedFromDistanceTenIsRefitted()
    {
        const Import import =
            read(jsonOf("{'model': 'gpt2', 'theta_nom': 10000, 'fit_power_law': {'gamma': 1.6},"
                        " 'attn_by_distance': {'10': 0.5, '50': 0.02, '100': 0.01, '200': 0.005}}"),
                 "gpt2.json");
        VERIFY_NEAR(import.measurements[0].gamma, 1, 1e-9);
        QVERIFY(std::isnan(import.measurements[0].model.theta));
        QCOMPARE(import.notes.size(), 2);
        QVERIFY(import.notes[1].find("1.600") != std::string::npos);
    }

    void aFieldFileBecomesAFieldAndAPoint()
    {
        saveImport(read(fieldFile, "tiny.json"), m_scratch / "kept");
        const Import import = loadImport(m_scratch / "kept");
        const Field& field = import.field.value();
        QVERIFY(field.layers == 2 && field.heads == 3 && field.range == (Range{30, 200}));
        QCOMPARE(field.quantity.curve, CurveKind::Anchored);
        QCOMPARE(field.at(1, 1).value, 0.25);
        QVERIFY(std::isnan(field.at(0, 1).value) && field.at(0, 2).poor() && !field.at(0, 0).poor());
        QVERIFY(import.measurements.at(0).gamma == 0.9 && import.measurements[0].shortRange());
        QCOMPARE(import.title(), "lab/tiny");
    }

    void badJsonNamesItsKey()
    {
        const auto readChanged = [&](std::string text, std::string_view from, std::string_view to) {
            read(text.replace(text.find(from), from.size(), to), "bad.json");
        };
        VERIFY_ERROR(readChanged(fieldFile, "[2, 0.25, 1]", "[2]"), "gamma_matrix[1]");
        VERIFY_ERROR(readChanged(fieldFile, "0.25", "1e300"), "gamma_matrix[1][1]");
        VERIFY_ERROR(readChanged(fieldFile, "10000", "-1"), "theta");
        VERIFY_ERROR(readChanged(resultFile, "0.02", "7"), "from 0 to 1");
        VERIFY_ERROR(readChanged(resultFile, "0.02", "0"), "too few");
        VERIFY_ERROR(readChanged(resultFile, "\"50\"", "\"far\""), "named by a distance");
        VERIFY_ERROR(read(jsonOf("{'model_type': 'gpt2'}"), "config.json"), "not a result");
        VERIFY_ERROR(read(resultFile.substr(0, 50), "cut.json"), "not valid UTF-8 JSON");
    }

    void theStoredFormIsVersioned()
    {
        const std::string rest =
            ", 'origin': 'runs.csv', 'label': 'Mine', 'annotation': '', 'created': '', 'notes': [], 'field': "
            "null,"
            " 'measurements': [{'model': 'a', 'corpus': 'random', 'gamma': 0.5, 'r2': 0.9, 'delta_r2': null,"
            " 'ci_fit': [0.4, 0.6], 'theta': null, 'position': 'alibi', 'range': [30, 100], 'curve': [[30, "
            "0.1]]}]}";
        const Import import = loadImport(m_scratch.write("one", jsonOf("{'format': 1" + rest)));
        QVERIFY(tableOf(import).ends_with(
            "\na,Mine,random,mine,0.5,0.9,coarse,0.4,0.6,Phase A,,30,100,ALiBi,\n"));
        saveImport(import, m_scratch / "again");
        QCOMPARE(tableOf(loadImport(m_scratch / "again")), tableOf(import));
        QCOMPARE(loadImport(m_scratch / "again").measurements[0].curve.at(0).attention, 0.1);
        VERIFY_ERROR(loadImport(m_scratch.write("two", jsonOf("{'format': 2" + rest))), "Upgrade");
    }
};

QTEST_GUILESS_MAIN(TestImport)
#include "test_import.moc"
