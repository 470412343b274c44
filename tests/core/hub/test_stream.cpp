// Models on the Hub that are not kept, and those that are not in the format of transformers.
#include "core/experiments/series/series.h"
#include "core/hub/gguf_tags.h"
#include "core/hub/stream.h"
#include "core/source/model_source.h"
#include "tests/core/hub/hub_fixture.h"
#include "tests/support/expect.h"
#include "tests/support/parity.h"
#include "tests/support/stored.h"

#include <atomic>
#include <map>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

const ModelReference streamed{.model = "org/model", .stream = true};

FakeHub::Files filesAt(const fs::path& folder)
{
    FakeHub::Files files;
    for (const auto& entry : fs::directory_iterator(folder)) {
        if (entry.is_regular_file())
            files[entry.path().filename().c_str()] = HubFixture::bytesAt(entry);
    }
    return files;
}

std::uintmax_t bytesIn(const fs::path& folder)
{
    std::uintmax_t bytes = 0;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
        bytes += entry.is_regular_file() ? entry.file_size() : 0;
    return bytes;
}

Profile profileOf(const ModelReference& model, const fs::path& folder, const Job& job = {})
{
    ProfileRequest request = oracleRequest(folder);
    request.model = model;
    return profileModel(request, job);
}

bool isForWeights(const Request& request)
{
    return request.method == "GET" && request.path.startsWith("/content/") &&
           request.headers.contains("range");
}

} // namespace

class TestStream : public QObject {
    Q_OBJECT

private slots:
    void givesTheDownloadedModelsProfileAndKeepsNoWeights_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"trained/two sets", "trained/nested", "trained/variant",
                                 "quantised/gptq 4 ordered", "gguf/families/llama llama3"})
            QTest::newRow(name) << name;
    }

    void givesTheDownloadedModelsProfileAndKeepsNoWeights()
    {
        QFETCH(const QString, name);
        const fs::path folder = stored(name.toStdString());
        HubFixture f;
        const std::string commit = f.server.publish("main", filesAt(folder));
        QCOMPARE(mismatch(streamed, folder), "");
        const Profile profile = profileOf(streamed, folder);
        QCOMPARE_LT(bytesIn(f.scratch.path()), 12'000U);
        QCOMPARE(profile.identity.commit, commit);
        QVERIFY(referenceTo(profile.identity).stream);
        QCOMPARE(profile.identity.fingerprint, profileOf({"org/model"}, folder).identity.fingerprint);
        QCOMPARE_GT(bytesIn(f.scratch.path()), 100'000U);

        f.server.storage().takeRequests();
        QVERIFY(!profileOf(streamed, folder).identity.streamed);
        QVERIFY(f.server.storage().takeRequests().empty());
    }

    void fetchesEachByteOnceAndALayerAhead()
    {
        const fs::path folder = stored("trained/wrapped");
        HubFixture f;
        f.server.publish("main", filesAt(folder));
        std::atomic<qsizetype> sent = 0;
        f.server.tamper([&](const Request& request, Reply& reply) {
            sent += isForWeights(request) ? reply.body.size() : 0;
        });
        const auto size = static_cast<qsizetype>(fs::file_size(folder / "model.safetensors"));
        // While the first layer waits here, the rest comes all the same.
        bool cameMeanwhile = false;
        const auto wait = [&](const Progress& progress) {
            if (progress.stage == "Layer 1 of 3")
                cameMeanwhile = QTest::qWaitFor([&] { return sent >= size; }, 30'000);
        };
        profileOf(streamed, folder, {{}, wait});
        QVERIFY(cameMeanwhile);
        QCOMPARE_LE(sent, size + 70'000); // the header is read ahead, before anything is held
    }

    void staysOnOneCommitThroughBrokenConnections()
    {
        const fs::path folder = stored("trained/two sets");
        HubFixture f;
        f.server.publish("main", filesAt(folder));
        // Requests come in any order, and a range that is refused three times is rightly given up.
        f.server.tamper(
            [count = 0, refusals = std::map<QString, int>()](const Request& request, Reply& reply) mutable {
                if (!isForWeights(request))
                    return;
                if (++count % 7 == 0 && ++refusals[request.headers.at("range")] <= 2)
                    reply = {403}; // the signed address has expired
                else if (count % 2 == 0)
                    reply.cutAt = reply.body.size() / 3;
            });
        const auto move = [&](const Progress& progress) {
            if (progress.stage == "Layer 1 of 3")
                f.server.publish("main", {{"config.json", "{}"}});
        };
        QCOMPARE_LE(curveError(profileOf(streamed, folder, {{}, move}), folder), 1e-4);
    }

    void resolvesEachFileOnceThoughAnAddressMayBeBoundToItsRange()
    {
        HubFixture f;
        const std::string commit =
            f.server.publish("main", {{"config.json", "{}"}, {"model.safetensors", f.counting(5'000'000)}});
        f.server.tamper([](const Request& request, Reply& reply) {
            const QString range = request.headers.contains("range") ? request.headers.at("range") : "";
            if (reply.status == 307 && !range.isEmpty())
                reply.headers["Location"] += "?" + range;
            if (request.path.contains('?') && request.path.section('?', 1) != range)
                reply = {403};
        });
        const auto file = streamedFiles("org/model", commit, {})("model.safetensors");
        std::string bytes(100, 0);
        for (std::uint64_t place = 0; place < 5'000'000; place += 500'000)
            file->read(place, bytes.size(), bytes.data());
        QCOMPARE_GE(f.server.storage().takeRequests().size(), 5U);
        QCOMPARE(f.server.hub().takeRequests().size(), 1U);
    }

    void aFileTooLargeForOneRequestIsFetchedInRanges()
    {
        HubFixture f;
        f.server.tamper([](const Request& request, Reply& reply) {
            if (request.method == "GET" && request.path.endsWith(".safetensors") && reply.status == 200)
                reply = {400};
        });
        QCOMPARE(f.bytesAt(f.locate().folder / "model.safetensors"), f.weights);
    }

    void followsTheHubsOwnClientOnNamesAndTokens()
    {
        HubFixture f;
        qputenv("HF_TOKEN", "hf_oauth_old");
        qputenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1");
        f.server.publish("main", {{"Tiny-Q8_0.gguf", f.bytesAt(stored("gguf/reader.gguf"))}});
        QCOMPARE(ModelSource({"hf.co/org/model:Q8_0"}).name(), "org/model:Q8_0");
        for (const Request& request : f.server.hub().takeRequests())
            QVERIFY(!request.headers.contains("authorization"));

        qunsetenv("HF_HUB_DISABLE_IMPLICIT_TOKEN");
        f.server.tamper([](const Request& request, Reply& reply) {
            if (request.headers.contains("authorization"))
                reply.headers["X-Error-Message"] = "OAuth token has expired";
        });
        VERIFY_ERROR(ModelSource({"org/private"}), "Log in again");
    }

    void copesWithAServerThatSendsMoreThanWasAsked()
    {
        const fs::path folder = stored("trained/wrapped");
        HubFixture f;
        f.server.publish("main", filesAt(folder));
        f.server.tamper(
            [whole = f.bytesAt(folder / "model.safetensors")](const Request& request, Reply& reply) {
                if (isForWeights(request))
                    reply = {200, {}, whole};
            });
        QCOMPARE(mismatch(streamed, folder), "");
    }

    void aServerThatGoesAwayGivesAnErrorAndAStopEndsTheWait()
    {
        const fs::path folder = stored("trained/wrapped");
        HubFixture f;
        f.server.publish("main", filesAt(folder));
        std::stop_source stop;
        f.server.tamper([&](const Request& request, Reply& reply) {
            if (!isForWeights(request) || request.headers.at("range").startsWith("bytes=0-"))
                return;
            reply.cutAt = 0;
            reply.stall = true;
            stop.request_stop();
        });
        QVERIFY_THROWS_EXCEPTION(Cancelled, profileOf(streamed, folder, {stop.get_token()}));
        f.server.tamper(
            [](const Request& request, Reply& reply) { reply.cutAt = isForWeights(request) ? 0 : -1; });
        qputenv("HF_HUB_DOWNLOAD_TIMEOUT", "1");
        VERIFY_ERROR(profileOf(streamed, folder), "cannot be reached");
    }

    void aDamagedStreamIsAnErrorAndNothingIsKept()
    {
        const fs::path folder = stored("trained/wrapped");
        HubFixture f;
        qputenv("XDG_CACHE_HOME", (f.scratch / "cache").c_str());
        f.server.publish("main", filesAt(folder));
        const QByteArray zeroed =
            f.bytesAt(folder / "model.safetensors").replace(200'000, 60'000, QByteArray(60'000, 0));
        const auto firstByteOf = [](const Request& request) {
            return request.headers.at("range").section('=', 1).section('-', 0, 0).toInt();
        };
        SeriesRequest series{.profile = oracleRequest(folder), .names = {"org/model"}, .revisions = "main"};
        series.profile.model = {.stream = true};
        f.server.tamper([&](const Request& request, Reply& reply) {
            if (isForWeights(request))
                reply.body = zeroed.mid(firstByteOf(request), reply.body.size());
        });
        VERIFY_ERROR(runSeries(series), "does not match its checksum");
        f.server.tamper([&](const Request& request, Reply& reply) {
            if (isForWeights(request) && firstByteOf(request) > 200'000)
                reply.headers["ETag"] = "\"newer\"";
        });
        VERIFY_ERROR(runSeries(series), "changed on the server");
        QVERIFY(!fs::exists(f.scratch / "cache/gamma-atlas/series"));
    }

    /// A model of over 2 GB is not held in memory, but checked and hashed as it goes by.
    void aLargeStreamIsCheckedInPassing()
    {
        HubFixture f;
        fs::create_directories(f.scratch / "home/hub");
        f.files["model.safetensors"] = f.weights = f.counting(3'000'000);
        const std::string commit = f.server.publish("main", f.files);
        std::atomic<qsizetype> sent = 0;
        std::atomic<bool> damages = false;
        f.server.tamper([&](const Request& request, Reply& reply) {
            sent += isForWeights(request) ? reply.body.size() : 0;
            if (isForWeights(request) && damages)
                reply.body[5000] = 'x';
        });
        const auto source = streamedFiles("org/model", commit, {})("model.safetensors");
        const auto& file = dynamic_cast<const StreamedFile&>(*source);
        const std::vector<FileSpan> tensors{
            {2'000'001, 3'000'000}, {900'000, 2'000'001}, {900'000, 1'000'000}, {100, 900'000}};
        file.watch(tensors);
        std::string bytes(1'200'000, ' ');
        for (const auto [first, end] : std::span(tensors).first(2))
            file.read(first, end - first, bytes.data());
        file.finish({});
        for (const auto [first, end] : tensors)
            QCOMPARE(file.hashOf({first, end}),
                     Hash().add(f.weights.toStdString().substr(first, end - first)).hex());
        QCOMPARE_LE(sent, 3'010'000);
        damages = true; // in a second pass
        VERIFY_ERROR(file.read(1'000'000, 100'000, bytes.data()), "twice, with different bytes");
    }

    void blocksThatFindNoRoomAreAskedForAgain()
    {
        const Scratch scratch;
        const std::string bytes = HubFixture::counting(5 * blockBytes - 7).toStdString();
        const std::string hash =
            QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
        WaitingRoom room{scratch.path(), 2};
        InOrder order("file", {.etag = hash, .size = bytes.size()}, room);
        order.start({{0, bytes.size()}});
        const auto add = [&](std::uint64_t block) {
            order.add(block, bytes.substr(block * blockBytes, blockBytes));
        };
        std::ranges::for_each(std::array{4, 1, 2}, add);
        QVERIFY(room.isCrowded() && order.gaps(9) == (std::vector<FileSpan>{{0, 1}, {2, 4}}));
        std::ranges::for_each(std::array{0, 2, 3}, add);
        QVERIFY(room.taken == 0 && order.gaps(9).empty());
        order.check();
        QCOMPARE(order.hashOf({0, bytes.size()}), Hash().add(bytes).hex());
    }

    void anAdapterBesideWeightsOnTheHubIsApplied()
    {
        const fs::path folder = stored("adapters/plain");
        HubFixture f;
        FakeHub::Files files = filesAt(folder);
        files.merge(filesAt(folder / "base"));
        f.server.publish("main", files);
        QCOMPARE(mismatch(streamed, folder), "");
        QCOMPARE(mismatch({"org/model"}, folder), "");
    }

    void aTagChoosesAGgufFile()
    {
        const fs::path folder = stored("gguf/families/mixtral");
        HubFixture f;
        FakeHub::Files files{{"config.json", "{}"},
                             {"tiny-Q8_0.gguf", f.bytesAt(stored("gguf/reader.gguf"))},
                             {"mmproj-Q8_0.gguf", "x"}};
        for (const auto& [name, bytes] : filesAt(folder)) {
            if (name.startsWith("split"))
                files[QString(name).replace("split", "Q4_K_M/tiny.Q4_K_M")] = bytes;
        }
        f.server.publish("main", files);
        QCOMPARE(planProfile({.model = {"org/model:Q8_0"}}).model.vocabulary, 1200);
        QCOMPARE_LT(bytesIn(f.scratch.path()), 100U);
        QCOMPARE(mismatch({"org/model:q4_k_m@main"}, folder), "");
        QCOMPARE(cachedModels().size(), 1U);
        QCOMPARE(cachedModels()[0].reference.model, "org/model:Q4_K_M");
        VERIFY_ERROR(ModelSource({"org/model:Q4_K"}), "TAG is one of Q4_K_M, Q8_0");
        VERIFY_ERROR(ModelSource({"org/model"}).tensors({}), "its weights are GGUF files");

        // Both are of one commit, and are not one model.
        const Profile profile = profileOf({"org/model:Q4_K_M"}, folder);
        ModelSource other({"org/model:Q8_0"});
        QCOMPARE(changeSince(profile.identity, profile.run.created, other, {}), Change::Certain);
        qputenv("HF_HUB_OFFLINE", "1");
        QCOMPARE(mismatch(referenceTo(profile.identity), folder), "");
    }

    void tagsAreTheQuantisationsInTheNames()
    {
        const std::vector<std::string> names{"Qwen3-0.6B-Q4_K_M.gguf",
                                             "qwen2.5-fp16.gguf",
                                             "UD-Q4_K_XL/m-UD-Q4_K_XL-00001-of-00002.gguf",
                                             "m.i1-IQ2_XXS.gguf",
                                             "a-Q8_0.gguf",
                                             "b-Q8_0.gguf",
                                             "model.gguf"};
        QCOMPARE(ggufTags(names), (std::vector<std::string>{"Q4_K_M", "FP16", "UD-Q4_K_XL", "IQ2_XXS",
                                                            "a-Q8_0.gguf", "b-Q8_0.gguf", "model.gguf"}));
        QCOMPARE(ggufsTagged(names, "q4_k_xl"), std::vector<std::size_t>{2});
        QCOMPARE(ggufsTagged(names, "Q8_0").size(), 2U);
        QCOMPARE(ggufsTagged(names, "b-Q8_0.gguf"), std::vector<std::size_t>{5});
    }

    void anAdapterOrItsBaseIsOnTheHub()
    {
        const fs::path folder = stored("adapters/new tokens");
        HubFixture f;
        const std::string base = f.server.publish("base", filesAt(folder / "base"));
        FakeHub::Files files = filesAt(folder);
        files[adapterConfigName]
            .replace("\"base\"", "\"org/model\"")
            .replace("\"revision\": null", "\"revision\": \"base\"");
        f.server.publish("main", files);
        QCOMPARE(mismatch(streamed, folder), "");
        QCOMPARE_LT(bytesIn(f.scratch.path()), 12'000U);
        files["config.json"] = f.bytesAt(folder / "base/config.json");
        f.server.publish("main", files);
        QCOMPARE(profileOf({"org/model"}, folder).identity.base, "org/model@" + base);
        qputenv("HF_HUB_OFFLINE", "1");
        QCOMPARE(mismatch({"org/model"}, folder), "");
    }
};

QTEST_GUILESS_MAIN(TestStream)
#include "test_stream.moc"

#include <QCryptographicHash>
