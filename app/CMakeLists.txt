find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gamma-atlas ${sources})
target_link_libraries(gamma-atlas PRIVATE gamma-atlas-ui CLI11::CLI11)
target_compile_definitions(gamma-atlas PRIVATE CLI11_COMPILE)
# Commands only parse and print, so they are compiled for a quick build.
target_compile_options(gamma-atlas PRIVATE -O0)
use_common_headers(gamma-atlas PRIVATE ${standardHeaders} <CLI/App.hpp> <CLI/ExtraValidators.hpp>)
