include(engine.cmake)

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CURL 7.85 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(FileLibraries REQUIRED IMPORTED_TARGET libcrypto libpcre2-8 libutf8proc libxxhash libzip)
find_library(SENTENCEPIECE_LIBRARY sentencepiece REQUIRED)

# What works on every token, weight, head or row of a list is optimised, as the engine is. The rest only sets that
# work up, and compiles in half the time without.
file(GLOB_RECURSE hot CONFIGURE_DEPENDS
    atlas/*.cpp compare/*.cpp corpus/*.cpp decay/*.cpp io/*.cpp library/*.cpp profile/*.cpp tokenizer/*.cpp
    checkpoint/adapter/*.cpp checkpoint/gguf/*.cpp checkpoint/quantised/*.cpp
    experiments/cache/rounding.cpp experiments/plan/*.cpp experiments/reach/*.cpp)
file(GLOB_RECURSE cold CONFIGURE_DEPENDS batch/*.cpp experiments/*.cpp hub/*.cpp outputs/*.cpp source/*.cpp)
list(REMOVE_ITEM cold ${hot})
add_library(gamma-atlas-hot OBJECT ${hot})
add_library(gamma-atlas-cold OBJECT ${cold} "${core}/checkpoint/pytorch/zip_listing.cpp")
target_compile_options(gamma-atlas-cold PRIVATE -O0)
foreach(part IN ITEMS gamma-atlas-hot gamma-atlas-cold)
    target_link_libraries(${part} PRIVATE
        gamma-atlas-engine Qt6::Core CURL::libcurl Eigen3::Eigen PkgConfig::FileLibraries ZLIB::ZLIB
        ${SENTENCEPIECE_LIBRARY})
    use_common_headers(${part} PRIVATE ${standardHeaders} <QString>)
    group_by_folder(${part})
endforeach()
use_common_headers(gamma-atlas-engine PRIVATE ${standardHeaders})
group_by_folder(gamma-atlas-engine)

add_library(gamma-atlas-core SHARED)
target_include_directories(gamma-atlas-core PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>")
target_compile_features(gamma-atlas-core PUBLIC cxx_std_20)
# Of the copies of a template the linker keeps the first, so the optimised ones lead.
target_link_libraries(gamma-atlas-core PRIVATE gamma-atlas-engine gamma-atlas-hot gamma-atlas-cold)
# Nor may the unoptimised copies in the program stand in for them.
target_link_options(gamma-atlas-core PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic-functions)
add_torch_plugin(gamma-atlas-core)
include(plugins/plugins.cmake)
set_source_files_properties(io/version.cpp PROPERTIES COMPILE_DEFINITIONS GAMMA_ATLAS_VERSION="${PROJECT_VERSION}")

set(data "${PROJECT_SOURCE_DIR}/data")
file(GLOB_RECURSE tables CONFIGURE_DEPENDS "${data}/*.csv" "${data}/*.txt" "${data}/*.json" "${data}/*.gamma-light")
qt_add_resources(gamma-atlas-core data BIG_RESOURCES PREFIX /data BASE "${data}" FILES ${tables})
