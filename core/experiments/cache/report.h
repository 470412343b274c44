#pragma once

#include "core/base/json.h"
#include "core/experiments/cache/cache.h"
#include "core/experiments/common/table.h"

/// What is made of a result: its JSON, its words and its tables.
namespace ga {

void writeCache(json::object& root, const CacheResult& result);
CacheResult readCache(const JsonView& root);

std::string answerCache(const CacheResult& result);
std::string headlineCache(const CacheResult& result);
std::string explainCache(const CacheResult& result);
std::vector<ResultTable> tabulateCache(const CacheResult& result);

} // namespace ga
