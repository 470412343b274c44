#include "tests/core/hub/fake_hub.h"

#include <QCryptographicHash>
#include <QTcpServer>
#include <QTcpSocket>
#include <QUrl>

#include <future>

namespace ga::test {
namespace {

constexpr int pollMilliseconds = 10;

class Listener : public QTcpServer {
public:
    std::function<void(qintptr)> onConnection;

protected:
    void incomingConnection(qintptr descriptor) override { onConnection(descriptor); }
};

Request parse(const QString& head)
{
    const QStringList lines = head.split("\r\n", Qt::SkipEmptyParts);
    Request request{lines[0].section(' ', 0, 0), lines[0].section(' ', 1, 1)};
    for (const QString& line : lines.mid(1))
        request.headers[line.section(':', 0, 0).toLower()] = line.section(':', 1).trimmed();
    return request;
}

QByteArray encode(Reply reply, bool withBody)
{
    reply.headers.try_emplace("Content-Length", QString::number(reply.body.size()));
    QString head = QString("HTTP/1.1 %1 X\r\nConnection: close\r\n").arg(reply.status);
    for (const auto& [name, value] : reply.headers)
        head += name + ": " + value + "\r\n";
    return head.toUtf8() + "\r\n" + (withBody ? reply.body.mid(0, reply.cutAt) : QByteArray());
}

bool isLarge(const QString& name)
{
    return name.endsWith(".safetensors") || name.endsWith(".bin") || name.endsWith(".gguf");
}

QString etagOf(const QString& name, const QByteArray& bytes)
{
    const QByteArray gitHeader = "blob " + QByteArray::number(bytes.size()) + '\0';
    const QByteArray hash = isLarge(name)
                                ? QCryptographicHash::hash(bytes, QCryptographicHash::Sha256)
                                : QCryptographicHash::hash(gitHeader + bytes, QCryptographicHash::Sha1);
    return '"' + hash.toHex() + '"';
}

QString decoded(const QString& text)
{
    return QUrl::fromPercentEncoding(text.toUtf8());
}

} // namespace

Server::Server(Handler handler) : m_handler(std::move(handler))
{
    std::promise<int> port;
    std::future<int> listening = port.get_future();
    m_thread = std::jthread([this, port = std::move(port)](const std::stop_token& stop) mutable {
        std::vector<std::jthread> connections;
        Listener listener;
        listener.onConnection = [&](qintptr descriptor) {
            connections.emplace_back([this, descriptor, stop] { serve(descriptor, stop); });
        };
        listener.listen(QHostAddress::LocalHost);
        port.set_value(listener.serverPort());
        while (!stop.stop_requested())
            listener.waitForNewConnection(pollMilliseconds);
    });
    m_port = listening.get();
}

std::vector<Request> Server::takeRequests()
{
    const std::lock_guard lock(m_mutex);
    return std::exchange(m_requests, {});
}

void Server::serve(qintptr descriptor, const std::stop_token& stop)
{
    QTcpSocket socket;
    socket.setSocketDescriptor(descriptor);
    const auto isOpen = [&] {
        return !stop.stop_requested() && socket.state() == QTcpSocket::ConnectedState;
    };
    QByteArray head;
    while (!head.contains("\r\n\r\n")) {
        if (!isOpen())
            return;
        socket.waitForReadyRead(pollMilliseconds);
        head += socket.readAll();
    }
    const Request request = parse(head);
    {
        const std::lock_guard lock(m_mutex);
        m_requests.push_back(request);
    }
    const Reply reply = m_handler(request);
    if (!reply.silent)
        socket.write(encode(reply, request.method == "GET"));
    while (isOpen() && socket.bytesToWrite() > 0)
        socket.waitForBytesWritten(pollMilliseconds);
    while (isOpen() && (reply.stall || reply.silent))
        socket.waitForReadyRead(pollMilliseconds);
}

std::string FakeHub::publish(const QString& revision, const Files& files)
{
    const std::lock_guard lock(m_mutex);
    const QString commit = QString::number(m_commits.size() + 1).rightJustified(40, 'c');
    m_commits[commit] = files;
    m_refs[revision] = m_refs[commit] = commit;
    return commit.toStdString();
}

void FakeHub::tamper(Tamper change)
{
    const std::lock_guard lock(m_mutex);
    m_tamper = std::move(change);
}

// /org/model/resolve/REVISION/NAME
Reply FakeHub::resolve(const Request& request) const
{
    if (!request.path.startsWith("/org/model/resolve/"))
        return {401, {{"X-Error-Code", "RepoNotFound"}}};
    const auto ref = m_refs.find(decoded(request.path.section('/', 4, 4)));
    if (ref == m_refs.end())
        return {404, {{"X-Error-Code", "RevisionNotFound"}}};
    const QString& commit = ref->second;
    const QString name = request.path.section('/', 5);
    const auto file = m_commits.at(commit).find(decoded(name));
    if (file == m_commits.at(commit).end())
        return {404, {{"X-Error-Code", "EntryNotFound"}, {"X-Repo-Commit", commit}}};

    Reply reply{307,
                {{"X-Repo-Commit", commit},
                 {"X-Linked-Etag", etagOf(name, file->second)},
                 {"Location", (isLarge(name) ? m_storage.url() : "") + "/content/" + commit + '/' + name}},
                "Redirecting"};
    if (isLarge(name))
        reply.headers["X-Linked-Size"] = QString::number(file->second.size());
    return reply;
}

// /content/COMMIT/NAME
Reply FakeHub::content(const Request& request) const
{
    const QString commit = request.path.section('/', 2, 2);
    const QString name = decoded(request.path.section('/', 3).section('?', 0, 0));
    const QByteArray& bytes = m_commits.at(commit).at(name);
    Reply reply{200, {{"X-Repo-Commit", commit}, {"ETag", "W/" + etagOf(name, bytes)}}, bytes};
    if (const auto range = request.headers.find("range"); range != request.headers.end()) {
        const int from = range->second.section('=', 1).section('-', 0, 0).toInt();
        const QString last = range->second.section('-', 1);
        reply.body = bytes.mid(from, last.isEmpty() ? -1 : last.toInt() + 1 - from);
        reply.status = 206;
        reply.headers["Content-Range"] =
            QString("bytes %1-%2/%3").arg(from).arg(from + reply.body.size() - 1).arg(bytes.size());
    }
    return reply;
}

// /api/models/org/model/revision/REVISION
Reply FakeHub::list(const Request& request) const
{
    if (!request.path.startsWith("/api/models/org/model/"))
        return {401, {{"X-Error-Code", "RepoNotFound"}}};
    const auto ref = m_refs.find(decoded(request.path.section('/', 6)));
    if (ref == m_refs.end())
        return {404, {{"X-Error-Code", "RevisionNotFound"}}};
    QStringList files;
    for (const auto& file : m_commits.at(ref->second))
        files << QString(R"({"rfilename": "%1"})").arg(file.first);
    return {
        200, {}, QString(R"({"sha": "%1", "siblings": [%2]})").arg(ref->second, files.join(',')).toUtf8()};
}

Reply FakeHub::answer(const Request& request)
{
    const std::lock_guard lock(m_mutex);
    Reply reply = request.path.startsWith("/content/") ? content(request)
                  : request.path.startsWith("/api/")   ? list(request)
                                                       : resolve(request);
    if (m_tamper)
        m_tamper(request, reply);
    return reply;
}

} // namespace ga::test
