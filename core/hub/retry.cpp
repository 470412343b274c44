#include "core/hub/retry.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga {

using namespace std::chrono_literals;

std::chrono::seconds requestedWait(const HttpResponse& response)
{
    // Such as "resolvers";r=0;t=55: no request is left until the count starts again in 55 seconds.
    static const QRegularExpression usedUp(R"(;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d{1,9}))");
    const QRegularExpressionMatch match = usedUp.match(QString::fromStdString(response.header("ratelimit")));
    if (response.status == 429 && match.hasMatch())
        return std::chrono::seconds(match.captured(1).toInt());
    return response.retryAfter;
}

std::optional<std::chrono::milliseconds> retryDelay(const HttpResponse& response, int failures)
{
    constexpr auto longestWait = 15min; // the Hub counts requests over five minutes
    if (!response.problem.empty() && failures <= 3)
        return 100ms * (1 << (2 * (failures - 1)));
    const bool busy = response.status == 408 || response.status == 429 || response.status / 100 == 5;
    const std::chrono::seconds wait = requestedWait(response);
    if (!busy || failures > 5 || wait > longestWait)
        return {};
    return wait > 0s ? wait + 1s : std::min(1s * (1 << (failures - 1)), 8s);
}

} // namespace ga
