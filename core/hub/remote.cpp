#include "core/hub/remote.h"

#include "core/hub/cache.h"

#include <QRegularExpression>
#include <QUrl>

namespace ga {
namespace {

using namespace std::chrono_literals;

constexpr int mostRedirects = 10;

/// Whether asking again might go better.
bool isPassing(const HttpResponse& response)
{
    return !response.problem.empty() || response.status == 429 || response.status / 100 == 5;
}

std::chrono::milliseconds delayAfter(int failures)
{
    return 100ms * (1 << (2 * (failures - 1)));
}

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

HttpResponse RemoteModel::head(const std::string& url, int attempts)
{
    for (int failures = 1;; ++failures) {
        HttpResponse response = m_http.head({url, 0, m_settings.lookupPatience});
        if (!isPassing(response) || failures == attempts)
            return response;
        pause(m_job, delayAfter(failures));
    }
}

// The redirect to a large file's storage already describes it, so that host is not asked.
Lookup RemoteModel::find(const std::string& revision, const std::string& name, int attempts)
{
    std::string url = urlOf(revision, name);
    std::string commit = isCommit(revision) ? revision : "";
    std::string etag;
    std::string size;
    for (int hop = 0; hop < mostRedirects && !url.empty() && (etag.empty() || size.empty()); ++hop) {
        const HttpResponse response = head(url, attempts);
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
    return {RemoteFile{name, commit, etagIn(etag), static_cast<std::uint64_t>(bytes)}};
}

HttpResponse RemoteModel::readOnce(const RemoteFile& file, std::uint64_t& place, const Receiver& receive)
{
    bool started = false;
    const auto take = [&](const HttpResponse& response, std::string_view bytes) {
        if (!std::exchange(started, true)) {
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
    HttpResponse response{.redirect = urlOf(file.commit, file.name)};
    for (int hop = 0; hop < mostRedirects && !response.redirect.empty(); ++hop)
        response = m_http.get({response.redirect, place, m_settings.downloadPatience}, take);
    return response;
}

void RemoteModel::read(const RemoteFile& file, std::uint64_t from, const Receiver& receive)
{
    std::uint64_t place = from;
    std::uint64_t furthest = from;
    for (int failures = 0; place < file.size;) {
        HttpResponse response = readOnce(file, place, receive);
        if (place == file.size)
            return;
        if (response.status / 100 == 2 && response.problem.empty())
            response.problem = "the connection closed early";
        failures = place > furthest ? 1 : failures + 1;
        furthest = std::max(furthest, place);
        if (response.status == 416 && place > 0)
            place = 0;
        else if (!isPassing(response) || failures >= usualAttempts)
            failWith(response, file.commit);
        pause(m_job, delayAfter(failures));
    }
}

void RemoteModel::failMissing() const
{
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
        cause = formatted("{} cannot be reached ({}). Check the network, or give a folder; what was "
                          "downloaded so far is kept.",
                          hub, response.problem);
    else if (code == "RevisionNotFound")
        cause = formatted("there is no revision \"{}\". Its branches and tags are at {}/{}.", revision, hub,
                          m_id);
    else if (code == "RepoNotFound")
        failMissing();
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
    else
        cause = formatted("{} answered HTTP {}. Try again later.", hub, response.status);
    throw RemoteError(m_id + ": " + cause);
}

} // namespace ga
