#pragma once

#include "core/hub/http.h"
#include "core/hub/settings.h"

#include <optional>

namespace ga {

/// A file as the Hub describes it. The commit and the etag are safe to use as file names.
struct RemoteFile {
    std::string name;
    std::string commit;
    std::string etag; ///< on the Hub itself, the SHA-256 of a large file, or git's SHA-1 of a small one
    std::uint64_t size = 0;
    std::string storage = {}; ///< where a request for no range was sent on to; may be empty
};

struct Lookup {
    std::optional<RemoteFile> file;
    /// The Hub said that the revision exists and lacks this file. A mirror's bare 404 may not last.
    bool surelyAbsent = false;
};

struct Listing {
    std::string commit;
    std::vector<std::string> names; ///< each stays inside the model's folder
};

/// One model on the Hub. Failures to reach it or to be let in are RemoteErrors that say what to do.
class RemoteModel {
public:
    RemoteModel(HubSettings settings, std::string id, const Job& job);

    /// Whether to ask again a server that is busy or out of reach.
    enum class Retry { No, Yes };
    Lookup find(const std::string& revision, const std::string& name, Retry retry = Retry::Yes);
    /// All the files of a revision. Nothing if the server does not list them.
    std::optional<Listing> list(const std::string& revision, Retry retry = Retry::Yes);

    /// Gets a piece of a file with its place in it. The place goes back to 0 if the server cannot resume.
    using Receiver = std::function<void(std::uint64_t place, std::string_view bytes)>;
    /// Reads a file from `from` to its end, resuming if the connection breaks.
    void read(const RemoteFile& file, std::uint64_t from, const Receiver& receive);
    /// Gets exactly the bytes `from` … `end − 1`, in order. No run can resume from them later, so a broken
    /// connection is tried for as long as the server may be silent.
    void readRange(const RemoteFile& file, std::uint64_t from, std::uint64_t end, const Receiver& receive);

    /// The ETag of the response that is being received; may be empty.
    const std::string& servedTag() const { return m_servedTag; }

    [[noreturn]] void failMissing() const;
    [[noreturn]] void failWithoutRevision(const std::string& revision) const;

private:
    std::string urlOf(const std::string& revision, const std::string& name) const;
    /// A token that the Hub refuses must not keep a public model out of reach, so it is not sent again.
    bool dropsToken(const HttpResponse& response);
    bool waitsToRetry(const HttpResponse& response, int failures) const;
    HttpResponse head(const std::string& url, Retry retry);
    /// Starts at `url`, and leaves it at the end of the redirects. An `end` of 0 asks for all the rest.
    HttpResponse readOnce(const RemoteFile& file, std::string& url, std::uint64_t& place, std::uint64_t end,
                          const Receiver& receive);
    [[noreturn]] void failWith(const HttpResponse& response, const std::string& revision) const;

    HubSettings m_settings;
    std::string m_id;
    std::string m_token;
    bool m_tokenRefused = false;
    std::string m_servedTag;
    Job m_job;
    HttpClient m_http;
    /// Where each file's ranges were last served. Asking there spares the Hub, which counts its requests.
    /// The Hub may sign an address for the one range that was asked, so these come from HEAD requests.
    std::map<std::string, std::string> m_storage;
};

} // namespace ga
