#include "core/base/limits.h"
#include "core/batch/model_list.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

using namespace ga;
using namespace ga::test;
using namespace std::string_literals;

class TestModelList : public QObject {
    Q_OBJECT

private slots:
    void readsListsAsPeopleTypeThem_data()
    {
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const QByteArray& text) { QTest::newRow(name) << text; };
        const QString clean = "gpt2\norg/b@step1\n";
        row("clean", clean.toUtf8());
        row("windows", "\xEF\xBB\xBFgpt2\r\norg/b@step1");
        row("utf-16",
            "\xFF\xFE" + QByteArray(reinterpret_cast<const char*>(clean.utf16()), 2 * clean.size()));
        row("comments", "# model, revision\n\n  gpt2  # small\n\t\n#org/c\norg/b@step1\u00a0\n");
        row("bullets", "- gpt2\n2. `org/b@step1`\n");
        row("quotes", "\"gpt2\",\n“org/b@step1”;\n,,\n");
        row("twice", "gpt2\ngpt2@main\norg/b@step1\ngpt2\n");
        row("page", "gpt2\nhttps://huggingface.co/org/b@step1\n");
        row("heading", "Runs for May\n\nModels:\ngpt2\norg/b@step1\n");
        row("commas", "note,Model ID,Revision\n\"a, b\",gpt2,\n,,\nc,org/b,step1\n");
        row("semicolons", "Runs for May;\nid;MODEL\n1;gpt2\n#2;org/c\n3;org/b@step1;more\n");
        row("tabs", "model\trevision\ngpt2\tmain\norg/b\tstep1\n");
    }

    void readsListsAsPeopleTypeThem()
    {
        QFETCH(QByteArray, text);
        const Scratch scratch;
        QStringList read;
        for (const ModelReference& model : readModelList(scratch.write("list", text.toStdString())))
            read << QString::fromStdString(model.model + '|' + model.revision);
        QCOMPARE(read, (QStringList{"gpt2|", "org/b|step1"}));
    }

    void findsFoldersBesideTheList()
    {
        const Scratch scratch;
        scratch.write("model/config.json", "{}");
        scratch.write("a b@c#1/config.json", "{}");
        const std::vector<ModelReference> models =
            readModelList(scratch.write("list", "model\n./model/\na b@c#1\n"));
        QCOMPARE(models.size(), 2U);
        QCOMPARE(nameOf(models[0]), (scratch / "model").string());
        QCOMPARE(models[1].model, (scratch / "a b@c#1").string());
    }

    void refusesWhatIsNoList()
    {
        const Scratch scratch;
        VERIFY_ERROR(readModelList(scratch.write("list", "# nothing\n\n")), "lists no model");
        VERIFY_ERROR(readModelList(scratch.write("list", "a\0b"s)), "not valid text");
        VERIFY_ERROR(readModelList(scratch.write("list", "model,note\n\"a,b\nc,d\n")), "never closed");
        VERIFY_ERROR(readModelList(scratch.write("list", std::string(limits::listBytes + 1, 'a'))), "limit");
    }
};

QTEST_APPLESS_MAIN(TestModelList)
#include "test_model_list.moc"
