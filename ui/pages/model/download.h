#pragma once

#include <functional>

class QWidget;

namespace ga::ui {

class ProfileSession;

/// Calls `run`, which needs the model's weights. If those must be downloaded, it asks first.
void withWeights(QWidget* parent, ProfileSession& session, const std::function<void()>& run);

} // namespace ga::ui
