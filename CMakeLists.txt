cmake_minimum_required(VERSION 3.29)
project(GammaAtlas VERSION 1.0.0 LANGUAGES CXX)

option(GAMMA_ATLAS_APP "Build the window and the command line" ON)
option(GAMMA_ATLAS_TESTS "Build the tests and the benchmark" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -fno-semantic-interposition)
include(cmake/quick_build.cmake)

find_package(Qt6 6.8 REQUIRED COMPONENTS Core Network)
add_subdirectory(core)

if(GAMMA_ATLAS_APP)
    find_package(Qt6 REQUIRED COMPONENTS Widgets Svg)
    add_subdirectory(ui)
    add_subdirectory(app)
endif()

include(packaging/install.cmake)

if(GAMMA_ATLAS_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
