# The engine: checkpoints, attention and the forward pass. It cannot see Qt, and nothing else sees torch.
option(GAMMA_ATLAS_CPU_KERNEL "Build the fused CPU path (oneDNN and Highway)" ON)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Zip REQUIRED IMPORTED_TARGET libzip)
find_path(BOOST_INCLUDE_DIR boost/json.hpp REQUIRED)

set(core "${CMAKE_CURRENT_LIST_DIR}")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    "${core}/base/*.cpp" "${core}/checkpoint/*.cpp" "${core}/attention/*.cpp" "${core}/model/*.cpp")
add_library(gamma-atlas-engine OBJECT ${sources})
target_include_directories(gamma-atlas-engine PUBLIC "${core}/..")
target_include_directories(gamma-atlas-engine SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_link_libraries(gamma-atlas-engine PRIVATE PkgConfig::Zip)
