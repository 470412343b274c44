#pragma once

#include "core/io/audience.h"
#include "core/outputs/guard.h"
#include "core/profile/pipeline.h"

#include <variant>

namespace ga {

template <typename Number>
struct ListValue {
    std::vector<Number>* values; ///< what is given replaces them
    Number low;
    Number high;
};

struct WholeValue {
    int* value;
    int low;
    int high;
};

/// A share of 1, which the window shows in percent.
struct ShareValue {
    double* value;
    bool mayBeZero = false;
};

/// A number above 0. With a placeholder it may be left at 0.
struct AmountValue {
    double* value;
    std::string unit; ///< such as "GB"
};

struct SeedValue {
    std::uint64_t* value;
};

/// On at first. The setting's own flag says so, and `offFlag` turns it off.
struct SwitchValue {
    bool* on;
    std::string offFlag, offHelp;
    std::string onWord, offWord; ///< in the window
};

/// Off at first. Only the command line has it.
struct FlagValue {
    bool* on;
};

struct FileValue {
    std::filesystem::path* path;
    bool written = false;                                  ///< it is an output, and not an input
    std::string filter;                                    ///< for a file dialog
    void (*check)(const std::filesystem::path&) = nullptr; ///< fails on a name that will not do
};

/// A folder to write into. Only the command line has it.
struct FolderValue {
    std::filesystem::path* path;
};

/// One of a few words.
struct ChoiceValue {
    std::string* word;
    std::vector<std::string> words;
};

/// Text that the experiment reads itself.
struct TextValue {
    std::string* text;
    std::string form;                  ///< for --help, such as "L.H,…"
    void (*check)(const std::string&); ///< fails unless it has that form
};

/// FORMAT PATH: something that is written beside the result.
struct ExportValue {
    std::string* format; ///< empty for none
    std::filesystem::path* path;
    std::vector<std::string> formats;
    std::vector<std::filesystem::path> (*files)(const std::string& format, const std::filesystem::path& path);
};

/// LO:HI. Only the command line has it.
struct RangeValue {
    std::optional<Range>* range;
};

/// One member of an experiment's request, from which a flag and a row of the window are made.
struct Setting {
    using Value = std::variant<ListValue<int>, ListValue<double>, WholeValue, ShareValue, AmountValue,
                               SeedValue, SwitchValue, FlagValue, FileValue, FolderValue, RangeValue,
                               ChoiceValue, TextValue, ExportValue>;

    std::string flag;
    std::string help;
    Value value;
    std::string label;       ///< of its row; without one, the window leaves it out
    std::string name;        ///< for screen readers and messages, where the label says too little
    std::string placeholder; ///< shown in an empty box
    std::string unless;      ///< the flag of an earlier setting that takes this one's place, if it is set
    bool needsModel = false; ///< it means nothing to the stand-in
    bool required = false;   ///< on the command line, it or its `unless` must be given
};

/// What a comparison is of, in place of one model.
struct Operands {
    std::vector<std::string>* names = nullptr;
    std::string form; ///< for --help, such as "A B"
    std::string help;
    int count = 0; ///< 0 for any number
};

/// Where the user's choices go in a request.
struct Settings {
    ModelReference* model = nullptr;
    EngineOptions* engine = nullptr;
    ProfileRequest* profile = nullptr; ///< if the experiment reads what `profile` would, with the same flags
    std::string standIn;               ///< what runs if no model is named; empty if one must be
    std::vector<Setting> own;
    Operands operands;
    Audience* audience = nullptr; ///< of the profiles that it writes, if it does
};

Setting seedSetting(std::uint64_t& seed);
Setting sinkSetting(bool& keepSink);
Setting fitRangeSetting(std::optional<Range>& range);

Setting tableSetting(std::filesystem::path& path, const std::string& help);

/// What the settings name for reading and writing.
RunFiles filesOf(const Settings& settings);

} // namespace ga
