#include "core/experiments/common/descriptor.h"
#include "core/experiments/cache/report.h"

namespace ga {
namespace {

Settings settingsOf(CacheRequest& request)
{
    return {
        .model = &request.profile.model,
        .engine = &request.profile.engine,
        .profile = &request.profile,
        .own = {
            {"--types",
             "Each of f16, bf16, q8_0, q5_1, q5_0, q4_1, q4_0, iq4_nl, or vLLM's fp8; by default the usual "
             "ones",
             TextValue{&request.types, "KEYS/VALUES,…",
                       [](const std::string& text) { parseCacheTypes(text); }},
             "Types", "Cache types", "Such as q8_0/q4_0"},
            {"--budget", "Find the longest useful context whose cache fits in this much, beside the weights",
             AmountValue{&request.budget, "GB"}, "Budget", "Memory for the cache", "None"},
            {"--rotation", "Rotate keys and values before they are rounded, as llama.cpp does (the default)",
             SwitchValue{&request.rotation, "--no-rotation",
                         "Round them as they are, as Ollama before 0.30 does", "On", "Off"},
             "Rotation"},
            {"--plan", "A saved plan to set beside the types; by default the library's newest of this model",
             FileValue{&request.plan}},
        }};
}

const Described<CacheRequest, CacheResult> experiment({
    .words = {.name = "cache",
              .summary = "Measure what each cache type costs a model, and print the settings to run",
              .example = "cache HuggingFaceTB/SmolLM2-135M-Instruct --budget 0.05 --out cache.json",
              .title = "Cache type",
              .question = "Which cache type can it take?",
              .method = "Round keys and values as llama.cpp or vLLM would store them, and see how far the "
                        "predictions and "
                        "the recall move from those with an f16 cache.",
              .topic = Topic::Cache,
              .place = 7,
              .headline = "Cache to run with"},
    .settings = settingsOf,
    .run = runCache,
    .seconds = cacheSeconds,
    .write = writeCache,
    .read = readCache,
    .answer = answerCache,
    .headline = headlineCache,
    .explain = explainCache,
    .tables = tabulateCache,
    .lines = [](const CacheResult& result) { return result.lines; },
});

} // namespace
} // namespace ga
