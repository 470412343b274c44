#include "core/atlas/forecast.h"

#include "core/atlas/filter.h"
#include "core/atlas/published.h"

namespace ga {

const std::vector<Measurement>& forecastPeers()
{
    static const std::vector<Measurement> peers = filtered(publishedMeasurements(), {.corpus = Corpus::Text});
    return peers;
}

Forecast forecast(const ForecastRequest& request)
{
    const Prediction prediction =
        predict(request.theta, request.length, request.share, request.measuredGamma);
    const bool measured = !std::isnan(request.measuredGamma);
    return {prediction, measured,
            placeAmong(measured ? request.measuredGamma : prediction.gammaPade, forecastPeers()),
            padeError(forecastPeers())};
}

} // namespace ga
