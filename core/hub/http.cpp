#include "core/hub/http.h"

#include "core/io/version.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QEventLoop>
#include <QNetworkAccessManager>
#include <QNetworkReply>
#include <QTimer>

#include <clocale>
#include <condition_variable>
#include <mutex>
#include <optional>

namespace ga {

using namespace std::chrono_literals;

/// Qt's network code needs an application object, which a command or a user of the library may not have.
class BorrowedApplication {
public:
    BorrowedApplication()
    {
        if (QCoreApplication::instance() != nullptr) {
            m_turn.unlock();
            return;
        }
        // Qt would leave the whole process in the user's locale.
        const std::string locale = std::setlocale(LC_ALL, nullptr);
        m_application.emplace(m_count, &m_arguments);
        std::setlocale(LC_ALL, locale.c_str());
    }

private:
    static inline std::mutex owner;
    std::unique_lock<std::mutex> m_turn{owner};
    int m_count = 0;
    char* m_arguments = nullptr;
    std::optional<QCoreApplication> m_application;
};

namespace {

auto originOf(const QUrl& url)
{
    return std::tuple(url.scheme(), url.host(), url.port(url.scheme() == "https" ? 443 : 80));
}

void readHead(const QNetworkReply& reply, HttpResponse& response)
{
    response.status = reply.attribute(QNetworkRequest::HttpStatusCodeAttribute).toInt();
    for (const auto& [name, value] : reply.rawHeaderPairs())
        response.headers[name.toLower().toStdString()] = value.toStdString();
    if (response.status / 100 == 3 && reply.hasRawHeader("Location"))
        response.redirect =
            reply.url().resolved(QUrl::fromEncoded(reply.rawHeader("Location"))).toEncoded().toStdString();
}

} // namespace

struct HttpClient::State {
    QUrl origin;
    std::string token;
    Job job;
    BorrowedApplication application;
    QNetworkAccessManager manager;

    QNetworkRequest prepare(const HttpRequest& request) const
    {
        const QUrl url = QUrl::fromEncoded(QByteArray::fromStdString(request.url));
        if (url.scheme() != "https" && url.scheme() != "http")
            fail("{}: this is not an http or https address. Check HF_ENDPOINT.", request.url);
        QNetworkRequest prepared(url);
        prepared.setAttribute(QNetworkRequest::RedirectPolicyAttribute,
                              QNetworkRequest::ManualRedirectPolicy);
        prepared.setRawHeader("User-Agent", formatted("gamma-atlas/{}", programVersion()).c_str());
        prepared.setRawHeader("Accept-Encoding", "identity");
        if (request.from > 0)
            prepared.setRawHeader("Range", formatted("bytes={}-", request.from).c_str());
        if (!token.empty() && originOf(url) == originOf(origin))
            prepared.setRawHeader("Authorization", ("Bearer " + token).c_str());
        return prepared;
    }

    /// The work is done between turns of the event loop, since no exception may pass through one.
    HttpResponse await(std::unique_ptr<QNetworkReply> reply, const HttpRequest& request,
                       const Receiver& receive) const
    {
        reply->setReadBufferSize(4 << 20);
        QEventLoop loop;
        QTimer tick;
        QObject::connect(&tick, &QTimer::timeout, &loop, &QEventLoop::quit);
        QObject::connect(reply.get(), &QNetworkReply::readyRead, &loop, &QEventLoop::quit);
        QObject::connect(reply.get(), &QNetworkReply::finished, &loop, &QEventLoop::quit);
        tick.start(50ms);

        HttpResponse response;
        QDeadlineTimer silence(request.patience);
        for (bool finished = false; !finished;) {
            loop.exec(QEventLoop::ExcludeUserInputEvents);
            job.check();
            finished = reply->isFinished();
            if (response.status == 0)
                readHead(*reply, response);
            if (reply->bytesAvailable() > 0) {
                if (response.status / 100 != 2 || !receive)
                    return response;
                const QByteArray bytes = reply->readAll();
                receive(response, std::string_view(bytes.constData(), bytes.size()));
                silence.setRemainingTime(request.patience);
            } else if (!finished && silence.hasExpired()) {
                response.problem = "the server does not answer";
                return response;
            }
        }
        if (reply->error() != QNetworkReply::NoError && response.status < 300)
            response.problem = reply->errorString().toStdString();
        return response;
    }
};

std::string HttpResponse::header(const std::string& name) const
{
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

HttpClient::HttpClient(const std::string& origin, const std::string& token, const Job& job)
    : m_state(std::make_unique<State>())
{
    m_state->origin = QUrl(QString::fromStdString(origin));
    m_state->token = token;
    m_state->job = job;
}

HttpClient::~HttpClient() = default;

HttpResponse HttpClient::head(const HttpRequest& request)
{
    return m_state->await(std::unique_ptr<QNetworkReply>(m_state->manager.head(m_state->prepare(request))),
                          request, {});
}

HttpResponse HttpClient::get(const HttpRequest& request, const Receiver& receive)
{
    return m_state->await(std::unique_ptr<QNetworkReply>(m_state->manager.get(m_state->prepare(request))),
                          request, receive);
}

void pause(const Job& job, std::chrono::milliseconds time)
{
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any().wait_for(lock, job.stop, time, [] { return false; });
    job.check();
}

} // namespace ga
