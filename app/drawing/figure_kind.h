#pragma once

#include "core/hub/hub.h"
#include "core/profile/analysis.h"
#include "core/profile/field.h"
#include "ui/plots/figure.h"

#include <string>
#include <vector>

/// Each kind of the `figure` command registers itself with a `const FigureKind` at namespace scope:
///
///     const FigureKind cloud("cloud", "the atlas in three dimensions", {}, {}, [](const FigureRequest&
///     request) {
///         return ui::cloudFigure(chosen(request));
///     });
namespace ga::app {

struct HeadPlace {
    int layer = 0;
    int head = 0;
};

/// What the command line says about a figure's content. What was not given is empty.
struct FigureRequest {
    std::vector<std::string> files;
    std::string corpus;
    std::string source;
    std::string search;
    std::string x;
    std::vector<std::string> models;
    std::vector<HeadPlace> heads;
    CurveKind curve = CurveKind::Pairs;
    FitOptions fit;
    Measure measure = Measure::Gamma;
    Measure against = Measure::SinkMass;
    std::string roles; ///< a saved result of `heads`
    std::string text;
    bool hideSink = false;
    bool apart = false;
    ModelReference model; ///< all but its name, which is among the files
    double theta = noValue;
    int length = defaultPadeLength;
};

struct FigureKind {
    using Make = std::function<ui::FigurePtr(const FigureRequest& request)>;
    struct FileCount {
        int least = 0;
        int most = 10'000;
    };

    FigureKind(std::string name, std::string summary, FileCount files, std::vector<std::string> flags,
               Make make);

    std::string name;
    std::string summary;
    FileCount files;
    std::vector<std::string> flags; ///< those of the content that it reads; giving another is wrong usage
    Make make;
};

/// Ends the command as wrongly used.
[[noreturn]] void rejectUsage(const std::string& problem);

} // namespace ga::app
