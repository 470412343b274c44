#pragma once

#include "core/decay/decay.h"
#include "core/decay/quantiles.h"

#include <optional>
#include <string>

namespace ga {

struct Analysis;
struct HeadResult;

enum class Measure {
    Gamma, ///< of the pairs curve, as are the next two
    IntervalWidth,
    R2,
    AnchoredGamma,
    AnchoredIntervalWidth,
    AnchoredR2,
    SinkMass,
    TailMass,
    MeanDistance,
    Span,
    PeakDistance,
    Entropy,
    LearnedSinkMass, ///< only some models have this, and the rest
    LastTokenMass,
    PreviousToken,
    NextToken,
    LeftGamma,
    RightGamma,
    FurtherSinkMass,
    PreviousScore,
    DuplicateScore,
    InductionScore,
};

/// What a field's values are, and how they are best shown.
struct Quantity {
    std::string key;     ///< for flags, JSON and CSV, such as "sink_mass"
    std::string name;    ///< for labels, such as "Sink mass"
    std::string meaning; ///< one sentence, for a tooltip
    int decimals = 2;
    std::optional<double> centre;   ///< where a colour scale diverges: 1 for γ, 0 for a difference
    bool logarithmic = false;       ///< a distance: its values span decades, and may be 0
    std::optional<CurveKind> curve; ///< the fit that it comes from, if any
};

/// Every measure, in the order of a menu.
std::span<const Measure> allMeasures();
const Quantity& quantityOf(Measure measure);
/// Finds a measure by its key, with "-" for "_" allowed. Fails with the list of keys.
Measure measureNamed(std::string_view key);
double valueOf(const HeadResult& head, Measure measure);
/// The mean over all heads.
double meanOf(const Analysis& analysis, Measure measure);
/// False for a measure of encoders, or of learned or further sinks, that this profile does not have.
bool applies(const Analysis& analysis, Measure measure);

/// The job that a head was found to have.
enum class Role { None, Previous, Duplicate, Induction, Sink };

/// The least score that earns a head its role, unless the user sets another.
constexpr double roleThreshold = 0.3;

/// The strongest of the three `scores`, if it reaches the threshold. Only a head with none of those can be a
/// sink, as any head may rest there while it has nothing to find.
Role roleOf(std::span<const double, 3> scores, double sink, double threshold = roleThreshold);
/// None if its profile has no scores.
Role roleOf(const HeadResult& head);

/// For JSON and CSV: "previous", "duplicate", "induction", "sink", or empty.
std::string_view keyOf(Role role);
/// For people, such as "previous token"; empty for none.
std::string_view nameOf(Role role);

struct FieldCell {
    double value = noValue;
    double r2 = noValue;   ///< of the fit behind the value; missing where the quantity comes from no fit
    bool thinTail = false; ///< see HeadResult::thinTail()
    Role role = Role::None;
    std::string habit = {}; ///< what the head does, if no power law describes it
    bool retrieves = false; ///< `context` found that it fetches what is recalled

    /// Its γ would say that it looks far, but that is the γ of a thin, flat tail.
    bool staysNear = false;

    /// The top of γ's colour scale.
    static constexpr double nearGamma = 3;
    /// Where a colour or a point puts it.
    double shown() const { return staysNear ? nearGamma : value; }
    /// The value should be marked as one that cannot be trusted.
    bool poor() const { return gradeOf(r2) == Grade::Poor; }
};

/// One number for every head.
struct Field {
    Quantity quantity;
    int layers = 0;
    int heads = 0;
    int layersDone = 0;           ///< the cells of later layers are still empty
    std::optional<Range> range;   ///< the fit range, where the values depend on one
    std::vector<FieldCell> cells; ///< [layers, heads]
    /// Empty if every cell is a head. Otherwise a layer has only its first so many cells, and the rest stay
    /// empty.
    std::vector<int> headsByLayer;
    std::vector<std::string> gaps = {}; ///< what each layer has in place of attention, if that is known

    int headsIn(int layer) const { return headsByLayer.empty() ? heads : headsByLayer[layer]; }
    const FieldCell& at(int layer, int head) const { return cells[std::size_t(layer) * heads + head]; }
};

Field fieldOf(const Analysis& analysis, Measure measure);
/// Its cells have only their roles. Nothing if the profile has no scores.
std::optional<Field> rolesOf(const Analysis& analysis);
bool hasRoles(const Field& field);
/// Adds the roles and the marks of retrieval that `roles` has. Fails if their shapes differ.
void copyRoles(const Field& roles, Field& field);
/// Below this, a γ is drawn in the colours of looking far, or in none.
constexpr double farLookingGamma = 1.2;

/// What a head whose pairs fit is poor or thin does instead, such as "looks 1 back". Empty for any other.
std::string habitOf(const HeadResult& head);

/// For each layer, the spread of its heads. Each counts as it is shown.
std::vector<Quartiles> depthOf(const Field& field);

/// `first` − `second`, with the worse fit of each pair of cells. Fails if their shapes or quantities differ.
Field difference(const Field& first, const Field& second);

} // namespace ga
