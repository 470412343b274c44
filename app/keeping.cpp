#include "app/keeping.h"

#include "app/console.h"
#include "core/base/error.h"
#include "core/outputs/room.h"

namespace ga::app {

void keepAndReport(const Keeping& keeping, const Keepable& result, const std::function<void()>& report)
{
    std::string failures;
    std::filesystem::path kept;
    const auto attempt = [&](const std::function<void()>& step) {
        try {
            step();
        } catch (const Error& failure) {
            failures.append(failure.what()).append(" ");
        }
    };
    if (!keeping.out.empty())
        attempt([&] {
            result.save(keeping.out, keeping.audience);
            kept = keeping.out;
        });
    if (keeping.add)
        attempt([&] {
            kept = result.addToLibrary();
            printNotes({formatted("Added to the library as {}.", kept.string())});
        });
    if (failures.empty()) {
        report();
        return;
    }
    const auto save = [&](const std::filesystem::path& path) {
        result.save(path, keeping.out.empty() ? Audience::Owner : keeping.audience);
    };
    const std::string place = kept.empty() ? rescue(result.title, result.extension, save)
                                           : formatted("The result is in {}.", kept.string());
    attempt(report);
    fail("{}{}", failures, place);
}

} // namespace ga::app
