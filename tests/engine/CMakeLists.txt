# The engine alone, for a GPU server: it needs a pip PyTorch and Boost's headers, and no Qt.
# docs/development/benchmarks.md has the commands.
cmake_minimum_required(VERSION 3.20)
project(GammaAtlasEngineCheck LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(GAMMA_ATLAS_CPU_KERNEL OFF)
include(../../core/engine.cmake)

add_executable(engine-check check.cpp)
target_link_libraries(engine-check PRIVATE gamma-atlas-engine)
set_target_properties(engine-check PROPERTIES ENABLE_EXPORTS ON)
add_torch_plugin(engine-check)
