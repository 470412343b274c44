#pragma once

#include "core/atlas/summary.h"
#include "core/decay/prediction.h"

/// All that `predict` and the window say, so that the two cannot differ.
namespace ga {

struct ForecastRequest {
    static constexpr double largestGamma = 10; ///< on either side of 0, and itself excluded

    double theta = noValue; ///< missing for a model without rotary positions
    int length = defaultPadeLength;
    double share = defaultWindowShare;
    double measuredGamma = noValue;
};

struct Forecast {
    Prediction prediction;
    bool measured = false; ///< what was placed is the measured γ, and not γ_Padé
    Placement placement;   ///< among forecastPeers()
    PadeError error;
};

/// The published measurements on text.
const std::vector<Measurement>& forecastPeers();
Forecast forecast(const ForecastRequest& request);

} // namespace ga
