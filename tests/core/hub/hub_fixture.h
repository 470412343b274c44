#pragma once

#include "core/base/file.h"
#include "core/hub/hub.h"
#include "tests/core/hub/fake_hub.h"
#include "tests/support/scratch.h"

#include <QStringList>

namespace ga::test {

/// A published model, an empty cache, and an environment that names both and nothing else.
struct HubFixture {
    HubFixture()
    {
        for (const char* name :
             {"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH",
              "HF_HUB_DISABLE_IMPLICIT_TOKEN", "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE",
              "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"})
            qunsetenv(name);
        qputenv("no_proxy", "127.0.0.1");
        qputenv("HF_HOME", (scratch / "home").c_str());
        qputenv("HF_ENDPOINT", server.hub().url().toUtf8() + '/');
    }

    static QByteArray counting(int size)
    {
        QByteArray bytes;
        while (bytes.size() < size)
            bytes += QByteArray::number(bytes.size()) + ' ';
        return bytes.first(size);
    }

    static ModelLocation locate(Need need = Need::Weights, const std::string& revision = {},
                                const Job& job = {})
    {
        return locateModel({"org/model", revision}, need, job);
    }

    static QByteArray bytesAt(const std::filesystem::path& path)
    {
        return QByteArray::fromStdString(readFile(path, 1 << 30));
    }

    /// The files under a folder, sorted.
    static QStringList namesIn(const std::filesystem::path& folder)
    {
        QStringList names;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
            if (!entry.is_directory())
                names << entry.path().lexically_relative(folder).c_str();
        }
        names.sort();
        return names;
    }

    Scratch scratch;
    std::filesystem::path cached = scratch / "home/hub/models--org--model";
    FakeHub server;
    QByteArray weights = counting(300'000);
    FakeHub::Files files{
        {"config.json", "{}"}, {"tokenizer.json", "[1]"},      {"tokenizer_config.json", "[2]"},
        {"vocab.json", "[3]"}, {"model.safetensors", weights}, {"pytorch_model.bin", "older"},
        {"README.md", "Hello"}};
    std::string commit = server.publish("main", files);
};

} // namespace ga::test
