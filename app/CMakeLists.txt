find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(gamma-atlas ${sources})
target_link_libraries(gamma-atlas PRIVATE gamma-atlas-core Qt6::Core CLI11::CLI11)
set_target_properties(gamma-atlas PROPERTIES ENABLE_EXPORTS ON)
# These work on every row of a long list.
set_source_files_properties(console.cpp list.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)

# The plugin takes CLI11 and the shared options from the program that loads it, and lies beside the core library.
file(GLOB sources CONFIGURE_DEPENDS drawing/*.cpp)
add_library(gamma-atlas-drawing MODULE ${sources})
target_link_libraries(gamma-atlas-drawing PRIVATE gamma-atlas-ui CLI11::CLI11)
set_target_properties(gamma-atlas-drawing PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/core")
add_dependencies(gamma-atlas gamma-atlas-plugins gamma-atlas-drawing)

foreach(target IN ITEMS gamma-atlas gamma-atlas-drawing)
    target_compile_definitions(${target} PRIVATE CLI11_COMPILE)
    # Commands only parse and print.
    target_compile_options(${target} PRIVATE -O0)
    group_by_folder(${target})
endforeach()
