# The engine alone, with Boost's headers and no Qt: for a GPU server with a pip PyTorch, as in
# docs/development/benchmarks.md, or with GAMMA_ATLAS_CPU_KERNEL for another processor, as in scripts/check-arm.
cmake_minimum_required(VERSION 3.20)
project(GammaAtlasEngineCheck LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
option(GAMMA_ATLAS_CPU_KERNEL "" OFF)
include(../../core/engine.cmake)

add_executable(engine-check check.cpp no_zip.cpp)
target_link_libraries(engine-check PRIVATE gamma-atlas-engine)
set_target_properties(engine-check PROPERTIES ENABLE_EXPORTS ON)
add_torch_plugin(engine-check)

if(GAMMA_ATLAS_CPU_KERNEL)
    add_executable(engine-parity parity.cpp no_zip.cpp)
    target_link_libraries(engine-parity PRIVATE gamma-atlas-engine)
endif()
