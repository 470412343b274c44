#include "core/base/file.h"
#include "core/checkpoint/safetensors.h"
#include "core/io/hash.h"
#include "core/profile/attention_map.h"
#include "core/profile/pipeline.h"
#include "core/source/fingerprint.h"
#include "core/source/model_source.h"
#include "tests/support/expect.h"
#include "tests/support/paths.h"
#include "tests/support/variant.h"

#include <cstring>

using namespace ga;
using namespace ga::test;
namespace fs = std::filesystem;

namespace {

std::string fingerprintAt(const fs::path& folder)
{
    return ModelSource({folder}).identity({}).fingerprint;
}

Profile quickProfile(const fs::path& model)
{
    return profileModel({.model = {model}, .input = {.length = 64, .sequences = 1}});
}

AttentionMap mapOf(const Profile& profile)
{
    MapRequest request = mapRequestFor(profile);
    request.text = "a few words";
    return computeAttentionMap(request);
}

/// Zeros without end, except in one stretch.
struct MadeUpBytes : ByteSource {
    std::string name() const override { return "made up"; }
    std::uint64_t size() const override { return std::uint64_t{1} << 48; }
    void checkUnchanged() const override {}
    void read(std::uint64_t offset, std::uint64_t count, void* out) const override
    {
        bytesRead += static_cast<double>(count);
        std::memset(out, 0, count);
        if (const std::uint64_t first = std::max(offset, changed.first);
            first < std::min(offset + count, changed.second))
            static_cast<char*>(out)[first - offset] = 1;
    }

    std::pair<std::uint64_t, std::uint64_t> changed;
    mutable double bytesRead = 0;
};

} // namespace

class TestSource : public QObject {
    Q_OBJECT

private slots:
    // Stored results rely on it, so this spells out what docs/development/internals.md says is hashed.
    void theFingerprintIsTheDocumentedHash()
    {
        QCOMPARE(Hash().hex(), "99aa06d3014798d86001c324468d497f"); // xxHash's own test vector
        const Scratch scratch;
        const std::vector<float> values{1, 2};
        const fs::path file = scratch.write("w", encodeSafetensors({}, {{"w", {1, 2}, std::span(values)}}));
        const json::value config =
            parseJson(R"({"b": [1.5, true, null], "a": "x", "_name_or_path": "y"})", "");
        using namespace std::string_view_literals;
        QCOMPARE(fingerprintOf(config, openSafetensors(file).tensors),
                 Hash().add("{1:a'1:x1:b[1.5,truenull]}1:wF32,1,2;\0\0\x80\x3f\0\0\0\x40"sv).hex());
    }

    void itIsOfContentAndNotOfPlace()
    {
        const Scratch scratch;
        const fs::path copy = scratch.copy(tiny(), "another name");
        const std::string original = fingerprintAt(tiny());
        QCOMPARE(fingerprintAt(copy), original);
        changeWeights(copy);
        QCOMPARE_NE(fingerprintAt(copy), original);

        const fs::path edited = scratch.copy(tiny(), "edited");
        json::value config = readConfig(edited).value;
        config.as_object()["rms_norm_eps"] = 0.5;
        scratch.write("edited/config.json", toJsonText(config));
        QCOMPARE_NE(fingerprintAt(edited), original);
    }

    void ofALargeModelEveryHeadCounts()
    {
        // As among many experts, where a tensor has few samples.
        const auto bytes = std::make_shared<MadeUpBytes>();
        Checkpoint tensors;
        for (std::uint64_t index = 0; index < 4000; ++index)
            tensors[std::to_string(index)] = {.type = ElementType::Bf16,
                                              .shape = {512, 512},
                                              .source = bytes,
                                              .offset = index << 19,
                                              .elementBytes = 2};
        const std::string whole = fingerprintOf({}, tensors);
        QCOMPARE(bytes->bytesRead, bytesOf(tensors));
        const std::string sampled = sampledFingerprintOf({}, tensors);
        bytes->changed = {(7 << 19) + 64 * 1024, (7 << 19) + 128 * 1024};
        QCOMPARE(sampledFingerprintOf({}, tensors), sampled);
        QCOMPARE_NE(fingerprintOf({}, tensors), whole);
    }

    void labelsTellModelsApart()
    {
        const auto labelsOf = [](const std::vector<ModelIdentity>& identities) {
            std::vector<std::string> labels;
            std::vector<const ModelIdentity*> pointers;
            for (const ModelIdentity& identity : identities) {
                labels.push_back(identity.name);
                pointers.push_back(&identity);
            }
            tellApart(labels, pointers);
            QStringList texts;
            for (const std::string& label : labels)
                texts << QString::fromStdString(label);
            return texts.join('|');
        };
        const auto at = [](const std::string& folder, char mark) {
            return ModelIdentity{
                .name = "final", .source = folder, .fingerprint = std::string(mark ? 32 : 0, mark)};
        };
        QCOMPARE(labelsOf({at("/x/runA/final", 'a'), at("/x/runB/final/", 'b')}), "runA/final|runB/final");
        QCOMPARE(labelsOf({at("/a/out/final", 'a'), at("/b/out/final", 'b')}), "a/out/final|b/out/final");
        QCOMPARE(labelsOf({at("/x/runA/final", 'a'), at("/copy/final", 'a')}), "final|final");
        QCOMPARE(labelsOf({at("/x/final", 'a'), at("/x/final", 'b'), at("/x/final", 0)}),
                 "final #aaaaaa|final #bbbbbb|final (earlier)");
        QCOMPARE(labelsOf({at("/x/runA/final", 0), at("/x/runB/final", 0), {.name = "final"}}),
                 "runA/final|runB/final|final");
    }

    void aMapOfOtherWeightsIsRefused()
    {
        const Scratch scratch;
        const fs::path folder = scratch.copy(tiny(), "model");
        Profile profile = quickProfile(folder);
        QVERIFY(mapOf(profile).notes.empty());
        changeWeights(folder);
        VERIFY_ERROR(mapOf(profile), "have changed since this profile was made");

        // A profile of format 1 has only the time to go by.
        profile.identity.fingerprint.clear();
        profile.run.created = "2999-01-01T00:00:00Z";
        QVERIFY(mapOf(profile).notes.empty());
        profile.run.created = "2001-01-01T00:00:00Z";
        QVERIFY(mapOf(profile).notes.at(0).starts_with("The weights may have changed"));
    }

    void aMapFindsAModelThatWasNamedByItsSnapshot()
    {
        const Scratch scratch;
        const std::string commit(40, 'c');
        scratch.write("models--lab--tiny/refs/main", commit);
        fs::create_directory(scratch / "models--lab--tiny/snapshots");
        const fs::path snapshot = scratch.copy(tiny(), "models--lab--tiny/snapshots/" + commit);
        for (const fs::path& path : {snapshot, snapshot / "config.json", scratch / "models--lab--tiny"}) {
            const Profile profile = quickProfile(path);
            QCOMPARE(profile.identity.commit, commit);
            QCOMPARE(mapOf(profile).weights, computeAttentionMap({{tiny()}, "a few words"}).weights);
        }
    }
};

QTEST_GUILESS_MAIN(TestSource)
#include "test_source.moc"
