add_qt_tests(ORACLE tiny DEPENDS gamma-atlas)
target_compile_definitions(test_install PRIVATE
    CMAKE_PROGRAM="${CMAKE_COMMAND}" NINJA_PROGRAM="${CMAKE_MAKE_PROGRAM}" COMPILER="${CMAKE_CXX_COMPILER}")

# test_install builds this against an installed copy. Listing it here gives clang-tidy its flags.
add_library(version1-program OBJECT EXCLUDE_FROM_ALL version1/program.cpp)
target_link_libraries(version1-program PRIVATE gamma-atlas-core)
