add_qt_tests(ORACLE tiny DEPENDS gamma-atlas)
target_compile_definitions(test_install PRIVATE
    CMAKE_PROGRAM="${CMAKE_COMMAND}" NINJA_PROGRAM="${CMAKE_MAKE_PROGRAM}" COMPILER="${CMAKE_CXX_COMPILER}")
