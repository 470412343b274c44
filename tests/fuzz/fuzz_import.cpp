#include "core/atlas/table.h"
#include "core/base/error.h"
#include "core/library/imports/import.h"
#include "tests/fuzz/harness.h"

// The first byte picks the kind of file.
void ga::fuzz::parse(std::string_view input)
{
    if (input.empty())
        return;
    const std::filesystem::path path = write(input[0] == 'j' ? "result.json" : "table.csv", input.substr(1));
    const Import import = input[0] == 's' ? loadImport(path) : readImport(path);
    for (const TableFormat format : {TableFormat::Csv, TableFormat::Latex, TableFormat::Markdown})
        atlasTable(import.measurements, format);
    try {
        saveImport(import, path);
        require(loadImport(path).measurements.size() == import.measurements.size(), "saving loses no row");
    } catch (const Error& failure) {
        require(false, failure.what());
    }
}
