#include "tests/support/paths.h"

namespace ga::test {

std::filesystem::path sourceFolder()
{
    return SOURCE_DIR;
}

std::filesystem::path buildFolder()
{
    return BINARY_DIR;
}

std::filesystem::path oracleFolder(std::string_view name)
{
    return std::filesystem::path(ORACLE_DIR) / name;
}

std::filesystem::path oraclePython()
{
    return ORACLE_PYTHON;
}

} // namespace ga::test
