#pragma once

#include <filesystem>
#include <string_view>

namespace ga::test {

/// The root of the checkout.
std::filesystem::path sourceFolder();
/// The root of the build tree.
std::filesystem::path buildFolder();
/// What tests/oracle/make_NAME.py wrote.
std::filesystem::path oracleFolder(std::string_view name);
/// A small Llama with random weights and a tokenizer.
inline std::filesystem::path tiny()
{
    return oracleFolder("tiny") / "llama";
}
/// The interpreter that has transformers.
std::filesystem::path oraclePython();

} // namespace ga::test
