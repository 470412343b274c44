find_package(Qt6 REQUIRED COMPONENTS Network Test)

set(GAMMA_ATLAS_PYTHON "$ENV{GAMMA_ATLAS_PYTHON}" CACHE FILEPATH "The Python of tests/oracle/environment.yml")
set(GAMMA_ATLAS_ORACLE "${PROJECT_SOURCE_DIR}/build/oracle" CACHE PATH "Where the oracle writes its answers")

# Tests spend their time in the libraries, so they are compiled for a quick build.
add_compile_options(-O0)
include_directories(SYSTEM "${BOOST_INCLUDE_DIR}")

file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
add_library(test-support STATIC ${support})
target_link_libraries(test-support PUBLIC gamma-atlas-core Qt6::Test Qt6::Network)
set_source_files_properties(support/paths.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";BINARY_DIR=\"${PROJECT_BINARY_DIR}\";ORACLE_DIR=\"${GAMMA_ATLAS_ORACLE}\";ORACLE_PYTHON=\"${GAMMA_ATLAS_PYTHON}\"")

# Qt Test would give each folder's tests a macro of their own, and so no two could share precompiled headers.
set_property(TARGET Qt6::Test PROPERTY INTERFACE_COMPILE_DEFINITIONS QT_TESTLIB_LIB)
set(testHeaders ${standardHeaders} <QObject> <QProcess> <QTemporaryDir> <QTest> <QVariant>)
use_common_headers(test-support PRIVATE ${testHeaders})
group_by_folder(test-support)

# Tests run side by side, where a thread that spins while it waits would starve the others.
set(shareCores OMP_WAIT_POLICY=passive)

# Each oracle/make_NAME.py is a fixture that writes the folder that tests read as oracleFolder("NAME").
file(GLOB scripts CONFIGURE_DEPENDS oracle/make_*.py)
foreach(script IN LISTS scripts)
    string(REGEX REPLACE ".*/make_(.*)\\.py" "\\1" name "${script}")
    add_test(NAME oracle_${name}
        COMMAND "${GAMMA_ATLAS_PYTHON}" "${CMAKE_CURRENT_SOURCE_DIR}/oracle/refresh.py" "${script}" "${GAMMA_ATLAS_ORACLE}/${name}")
    set_tests_properties(oracle_${name} PROPERTIES FIXTURES_SETUP ${name} LABELS oracle ENVIRONMENT ${shareCores})
endforeach()

# The moc files that tests include, which is all that clang-tidy needs built.
add_custom_target(test-mocs)

# Makes a test program of every test_*.cpp in the calling folder.
function(add_qt_tests)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "" "ORACLE;LINK;DEPENDS")
    file(GLOB sources CONFIGURE_DEPENDS test_*.cpp)
    foreach(source IN LISTS sources)
        get_filename_component(name "${source}" NAME_WE)
        add_executable(${name} "${source}")
        set_target_properties(${name} PROPERTIES AUTOMOC ON AUTOGEN_ORIGIN_DEPENDS OFF)
        target_link_libraries(${name} PRIVATE test-support ${arg_LINK})
        # <QTest> is another header where there are widgets.
        if(arg_LINK MATCHES "gamma-atlas-ui|window-driver")
            use_common_headers(${name} REUSE_FROM window-driver)
        else()
            use_common_headers(${name} REUSE_FROM test-support)
        endif()
        # This file is empty, as each test includes its own moc.
        set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/${name}_autogen/mocs_compilation.cpp"
            PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
        add_dependencies(test-mocs ${name}_autogen)
        add_dependencies(${name} gamma-atlas-plugins gamma-atlas-torch ${arg_DEPENDS})
        add_test(NAME ${name} COMMAND ${name} -o -,txt -o "${PROJECT_BINARY_DIR}/Testing/${name}.log,txt")
        set_tests_properties(${name} PROPERTIES
            FIXTURES_REQUIRED "${arg_ORACLE}" ENVIRONMENT "QT_QPA_PLATFORM=offscreen;${shareCores}" TIMEOUT 900)
    endforeach()
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS core/CMakeLists.txt)
if(GAMMA_ATLAS_APP)
    file(GLOB_RECURSE more CONFIGURE_DEPENDS ui/CMakeLists.txt)
    list(APPEND lists ${more})
endif()
if(TARGET gamma-atlas)
    file(GLOB_RECURSE more CONFIGURE_DEPENDS app/CMakeLists.txt bench/CMakeLists.txt)
    list(APPEND lists ${more})
endif()
if(TARGET gamma-atlas AND TARGET gamma-atlas-python)
    list(APPEND lists python/CMakeLists.txt)
endif()
foreach(list IN LISTS lists)
    get_filename_component(folder "${list}" DIRECTORY)
    add_subdirectory("${folder}")
endforeach()

# scripts/fuzz builds the fuzzers. This target gives the linter their flags, and it keeps them in step with the core.
file(GLOB fuzzers CONFIGURE_DEPENDS fuzz/*.cpp)
add_library(fuzz-sources OBJECT EXCLUDE_FROM_ALL ${fuzzers})
target_link_libraries(fuzz-sources PRIVATE gamma-atlas-core Qt6::Core)
