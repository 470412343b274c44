# A project of its own, which scripts/fuzz builds with Clang. It compiles the parsers and leaves out torch.
cmake_minimum_required(VERSION 3.29)
project(GammaAtlasFuzz LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
get_filename_component(root ../.. ABSOLUTE)

find_package(Qt6 REQUIRED COMPONENTS Core)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Libraries REQUIRED IMPORTED_TARGET libzip libpcre2-8 libutf8proc libxxhash)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)

set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
include_directories("${root}")
add_compile_definitions(_GLIBCXX_ASSERTIONS GAMMA_ATLAS_VERSION="fuzz")
add_compile_options(-O1 -gline-tables-only ${sanitizers} -fsanitize=fuzzer-no-link)
add_link_options(${sanitizers})
link_libraries(PkgConfig::Libraries Qt6::Core Eigen3::Eigen ${SENTENCEPIECE_LIBRARY})

function(add_part name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GLOB;NEEDS")
    list(TRANSFORM arg_GLOB PREPEND "${root}/core/")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_GLOB})
    list(FILTER sources EXCLUDE REGEX "/profile/(pipeline|profile_run|collector|attention_map)\\.cpp$")
    add_library(${name} STATIC ${sources})
    target_link_libraries(${name} PUBLIC ${arg_NEEDS})
endfunction()

add_part(checkpoints GLOB base/*.cpp checkpoint/*.cpp io/*.cpp)
add_part(families GLOB model/families/*.cpp model/architecture.cpp model/facts.cpp model/rotary.cpp NEEDS checkpoints)
add_part(tokenizers GLOB tokenizer/*.cpp NEEDS checkpoints)
add_part(results GLOB atlas/*.cpp decay/*.cpp library/imports/*.cpp profile/*.cpp attention/protocol.cpp
    corpus/input.cpp corpus/repeats.cpp source/identity.cpp NEEDS tokenizers families)
file(GLOB tables "${root}/data/*.csv")
qt_add_resources(results data PREFIX /data BASE "${root}/data" FILES ${tables})

add_library(harness OBJECT harness.cpp)
function(add_fuzzer name part)
    add_executable(fuzz_${name} fuzz_${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE harness ${part} -fsanitize=fuzzer)
endfunction()

add_fuzzer(safetensors checkpoints)
add_fuzzer(pytorch checkpoints)
add_fuzzer(config families)
add_fuzzer(tokenizer tokenizers)
add_fuzzer(profile results)
add_fuzzer(import results)

add_executable(write_seeds write_seeds.cpp ../support/synthetic.cpp)
target_link_libraries(write_seeds PRIVATE results)
