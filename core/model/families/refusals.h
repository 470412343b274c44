#pragma once

#include "core/base/json.h"
#include "core/model/architecture.h"

/// A silently wrong γ is worse than none, so what would change attention and is not implemented is refused.
namespace ga {

/// Fails on a model with no attention, or in a format from before its port to transformers.
void refuseOtherKinds(const JsonView& config, const std::string& source);

/// Fails on a setting that is switched on, changes attention, and has no place in `model`. `implemented`
/// lists the keys that its family reads.
void refuseUnimplemented(const JsonView& config, const Architecture& model, std::string_view implemented);

/// Fails, naming `setting` and its value.
[[noreturn]] void refuseSetting(const JsonView& setting);

/// Fails if the config shows that a model's own code makes it another than the stock one of its type. Where
/// there is such code and no sign of that, it adds a note.
void checkIsStockModel(const JsonView& config, std::vector<std::string>& notes);

} // namespace ga
