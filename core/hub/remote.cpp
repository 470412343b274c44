#include "core/hub/remote.h"

#include "core/base/json.h"
#include "core/base/limits.h"
#include "core/checkpoint/folder.h"
#include "core/hub/cache.h"
#include "core/hub/retry.h"

#include <QRegularExpression>
#include <QUrl>

#include <algorithm>

namespace ga {
namespace {

constexpr int mostRedirects = 10;

/// An address with no password in it.
std::string shown(const std::string& url)
{
    return QUrl(QString::fromStdString(url)).toDisplayString(QUrl::RemoveUserInfo).toStdString();
}

/// Keeps the first value that any of a chain of redirects gives.
void keepFirst(std::string& kept, const std::string& value)
{
    if (kept.empty())
        kept = value;
}

/// "" unless the header is a plain name, once its quotes are gone.
std::string etagIn(const std::string& header)
{
    static const QRegularExpression pattern(R"re(\A(?:W/)?"?(\w[\w-]{0,127})"?\z)re");
    return pattern.match(QString::fromStdString(header)).captured(1).toStdString();
}

} // namespace

RemoteModel::RemoteModel(HubSettings settings, std::string id, const Job& job)
    : m_settings(std::move(settings)), m_id(std::move(id)), m_token(hubToken()), m_job(job),
      m_http(m_settings.endpoint, m_token, job)
{
}

std::string RemoteModel::urlOf(const std::string& revision, const std::string& name) const
{
    return formatted("{}/{}/resolve/{}/{}", m_settings.endpoint, m_id,
                     QByteArray::fromStdString(revision).toPercentEncoding().toStdString(),
                     QByteArray::fromStdString(name).toPercentEncoding("/").toStdString());
}

bool RemoteModel::dropsToken(const HttpResponse& response)
{
    if (response.status != 401 || !response.tokenSent)
        return false;
    m_tokenRefused = response.header("x-error-code").empty() ||
                     response.header("x-error-message").find("expired") != std::string::npos;
    m_http.forgetToken();
    return true;
}

bool RemoteModel::waitsToRetry(const HttpResponse& response, int failures) const
{
    const std::optional<std::chrono::milliseconds> delay = retryDelay(response, failures);
    if (delay && response.problem.empty())
        m_job.report(formatted("The Hub is busy (HTTP {}); asking again in {}", response.status,
                               formatSeconds(std::chrono::duration<double>(*delay).count())),
                     0);
    if (delay)
        pause(m_job, *delay);
    return delay.has_value();
}

HttpResponse RemoteModel::head(const std::string& url, Retry retry)
{
    for (int failures = 0;;) {
        HttpResponse response = m_http.head({url, 0, m_settings.lookupTimeout});
        if (!dropsToken(response) && (retry == Retry::No || !waitsToRetry(response, ++failures)))
            return response;
    }
}

// The redirect to a large file's storage already describes it, so that host is not asked.
Lookup RemoteModel::find(const std::string& revision, const std::string& name, Retry retry)
{
    std::string url = urlOf(revision, name);
    std::string commit = isCommit(revision) ? revision : "";
    std::string etag;
    std::string size;
    for (int hop = 0; hop < mostRedirects && !url.empty() && (etag.empty() || size.empty()); ++hop) {
        const HttpResponse response = head(url, retry);
        const std::string code = response.header("x-error-code");
        if (response.status == 404 && (code.empty() || code == "EntryNotFound"))
            return {std::nullopt, !code.empty()};
        if (response.status != 200 && response.redirect.empty())
            failWith(response, revision);
        keepFirst(commit, response.header("x-repo-commit"));
        keepFirst(etag, response.header("x-linked-etag"));
        keepFirst(size, response.header("x-linked-size"));
        if (response.status == 200) {
            keepFirst(etag, response.header("etag"));
            keepFirst(size, response.header("content-length"));
        }
        url = response.redirect;
    }

    bool isNumber = false;
    const qlonglong bytes = QByteArray::fromStdString(size).toLongLong(&isNumber);
    if (!isCommit(commit) || etagIn(etag).empty() || !isNumber || bytes < 0 || bytes > qlonglong{1} << 48)
        throw RemoteError(formatted("{}: {} gave no valid commit, checksum and size for {}, so it does not "
                                    "seem to be a Hugging Face Hub. Check HF_ENDPOINT and your proxy.",
                                    m_id, shown(m_settings.endpoint), name));
    return {RemoteFile{name, commit, etagIn(etag), static_cast<std::uint64_t>(bytes), url}};
}

std::optional<Listing> RemoteModel::list(const std::string& revision, Retry retry)
{
    std::string url = formatted("{}/api/models/{}/revision/{}", m_settings.endpoint, m_id,
                                QByteArray::fromStdString(revision).toPercentEncoding().toStdString());
    std::string body;
    HttpResponse response;
    for (int failures = 0, hops = 0; hops < mostRedirects;) {
        body.clear();
        response =
            m_http.get({url, 0, m_settings.lookupTimeout}, [&](const HttpResponse&, std::string_view bytes) {
                if (body.append(bytes).size() > limits::headerBytes)
                    fail("{}: its list of files is past the limit of {}.", m_id,
                         formatBytes(limits::headerBytes));
            });
        if (!response.redirect.empty()) {
            url = response.redirect;
            ++hops;
        } else if (!dropsToken(response) && (retry == Retry::No || !waitsToRetry(response, ++failures))) {
            break;
        }
    }
    if (response.status == 404 && response.header("x-error-code").empty())
        return std::nullopt;
    if (response.status != 200 || !response.problem.empty())
        failWith(response, revision);

    const json::value value = parseJson(body, shown(url));
    const JsonView model(value, shown(url));
    Listing listing{model["sha"].text()};
    if (!isCommit(listing.commit))
        model["sha"].reject("must be a commit");
    for (const JsonView& file : model["siblings"].items()) {
        if (std::string name = file["rfilename"].text(); staysInside(name))
            listing.names.push_back(std::move(name));
    }
    std::ranges::sort(listing.names);
    return listing;
}

HttpResponse RemoteModel::readOnce(const RemoteFile& file, std::string& url, std::uint64_t& place,
                                   std::uint64_t end, const Receiver& receive)
{
    bool started = false;
    const auto take = [&](const HttpResponse& response, std::string_view bytes) {
        if (!std::exchange(started, true)) {
            m_servedTag = etagIn(response.header("etag"));
            if (response.status != 206)
                place = 0;
            else if (!response.header("content-range").starts_with(formatted("bytes {}-", place)))
                fail("{}: the server sent the wrong part of {}. Check HF_ENDPOINT and your proxy.", m_id,
                     file.name);
        }
        if (bytes.size() > file.size - place)
            fail("{}: the server sent more of {} than the {} that it announced. Check HF_ENDPOINT and your "
                 "proxy.",
                 m_id, file.name, formatBytes(file.size));
        receive(place, bytes);
        place += bytes.size();
    };
    HttpResponse response{.redirect = url};
    for (int hop = 0; hop < mostRedirects && !response.redirect.empty(); ++hop)
        response = m_http.get({url = response.redirect, place, m_settings.downloadTimeout, end}, take);
    return response;
}

void RemoteModel::read(const RemoteFile& file, std::uint64_t from, const Receiver& receive)
{
    std::uint64_t place = from;
    std::uint64_t furthest = from;
    bool restarted = false;
    std::uint64_t piece = 0; // the storage answers 400 if it is asked for too much at once
    for (int failures = 0; place < file.size;) {
        std::string url = urlOf(file.commit, file.name);
        const std::uint64_t end = piece == 0 ? 0 : std::min(file.size, place + piece);
        HttpResponse response = readOnce(file, url, place, end, receive);
        if (place == file.size || (end > 0 && place == end))
            continue;
        if (response.status == 400 && piece == 0) {
            piece = 1'000'000'000;
            continue;
        }
        if (response.status / 100 == 2 && response.problem.empty())
            response.problem = "the connection closed early";
        failures = place > furthest ? 1 : failures + 1;
        furthest = std::max(furthest, place);
        if (response.status == 416 && place > 0 && !std::exchange(restarted, true))
            place = 0;
        else if (!dropsToken(response) && !waitsToRetry(response, failures))
            failWith(response, file.commit);
    }
}

void RemoteModel::readRange(const RemoteFile& file, std::uint64_t from, std::uint64_t end,
                            const Receiver& receive)
{
    using Clock = std::chrono::steady_clock;
    struct Enough : std::exception {};
    constexpr std::uint64_t mostSkipped = 64'000'000;
    Clock::time_point heard = Clock::now();
    int failures = 0;
    int refusals = 0;
    // A server may send more than it was asked for, at either end.
    const auto take = [&](std::uint64_t place, std::string_view bytes) {
        if (from - place > mostSkipped)
            fail("{}: {} does not serve parts of a file, so it cannot be streamed from.", m_id,
                 shown(m_settings.endpoint));
        if (place + bytes.size() > from && from < end) {
            const std::string_view wanted = bytes.substr(from - place, end - from);
            receive(from, wanted);
            from += wanted.size();
            heard = Clock::now();
            failures = refusals = 0;
        }
        if (place + bytes.size() > end)
            throw Enough();
    };
    while (from < end) {
        const std::string atHub = urlOf(file.commit, file.name);
        std::string& url =
            m_storage.try_emplace(file.name, file.storage.empty() ? atHub : file.storage).first->second;
        if (url.empty()) {
            const std::string storage = head(atHub, Retry::No).redirect;
            url = storage.empty() ? atHub : storage;
        }
        HttpResponse response;
        try {
            std::uint64_t place = from;
            response = readOnce(file, url, place, end, take);
        } catch (const Enough&) {
            return;
        }
        if (from == end)
            return;
        const bool atStorage = std::exchange(url, {}) != atHub;
        if (response.status / 100 == 2 && response.problem.empty())
            response.problem = "the connection closed early";
        // The storage's address is signed, and expires. A new one is given two more chances.
        const bool expired =
            atStorage && response.status / 100 == 4 && response.status != 429 && ++refusals <= 3;
        if (++failures; dropsToken(response) || expired || waitsToRetry(response, failures))
            continue;
        if (response.problem.empty() || Clock::now() - heard > m_settings.downloadTimeout)
            failWith(response, file.commit);
        pause(m_job, std::chrono::seconds(1));
    }
}

void RemoteModel::failWithoutRevision(const std::string& revision) const
{
    throw RemoteError(formatted("{}: there is no revision \"{}\". Its branches and tags are at {}/{}.", m_id,
                                revision, shown(m_settings.endpoint), m_id));
}

void RemoteModel::failMissing() const
{
    if (m_tokenRefused)
        throw RemoteError(
            formatted("{}: {} refuses your token, which may have expired, and without one it shows "
                      "no such model. Log in again, set HF_TOKEN to a new token, or check the spelling.",
                      m_id, shown(m_settings.endpoint)));
    throw RemoteError(formatted("{}: there is no such folder here, and {} has no such model{}. Check the "
                                "spelling; a private model needs HF_TOKEN set to a token that may read it.",
                                m_id, shown(m_settings.endpoint),
                                m_token.empty() ? "" : " that your token may read"));
}

void RemoteModel::failWith(const HttpResponse& response, const std::string& revision) const
{
    const std::string hub = shown(m_settings.endpoint);
    const std::string code = response.header("x-error-code");
    std::string cause;
    if (!response.problem.empty())
        cause = formatted("{} cannot be reached ({}). Check the network, or give a folder; what a download "
                          "has saved so far is kept.",
                          hub, response.problem);
    else if (code == "RevisionNotFound")
        failWithoutRevision(revision);
    else if (code == "RepoNotFound")
        failMissing();
    else if (m_tokenRefused && (response.status == 401 || response.status == 403))
        cause = formatted("{} refuses your token, which may have expired, and this model needs one. Set "
                          "HF_TOKEN to a new token, or log in again.",
                          hub);
    else if (code == "GatedRepo")
        cause =
            formatted("this model is gated. Accept its terms at {}/{}, and set HF_TOKEN to {}.", hub, m_id,
                      m_token.empty() ? "an access token of that account"
                                      : "a token of that account that may read gated models");
    else if (response.status == 401 || response.status == 403)
        cause =
            formatted("there is no such folder here, and {} refuses access (HTTP {}). Check the spelling. "
                      "If the model is gated or private, ask for access on its page and {} HF_TOKEN.",
                      hub, response.status, m_token.empty() ? "set" : "check");
    else if (const auto wait = static_cast<double>(requestedWait(response).count()); wait > 0)
        cause = formatted("{} is busy or limits your requests (HTTP {}). Try again in {}.", hub,
                          response.status, formatSeconds(wait));
    else
        cause = formatted("{} answered HTTP {}. Try again later.", hub, response.status);
    throw RemoteError(m_id + ": " + cause);
}

} // namespace ga
