# Most of a file's compile time goes on headers, and on the templates that it instantiates from them. So the presets
# precompile the common headers, and compile each folder's files as one. The lint preset does neither: it shows
# that each file stands on its own, and clang-tidy cannot read what GCC has precompiled.
option(GAMMA_ATLAS_QUICK_BUILD "Precompile common headers, and compile each folder as one file" OFF)

set(standardHeaders <algorithm> <array> <chrono> <cmath> <filesystem> <format> <functional> <map> <memory>
    <optional> <set> <span> <stop_token> <string> <vector> <boost/json/value.hpp>)

# moc would spend most of its time reading Qt's headers, and needs nothing from them.
set(CMAKE_AUTOMOC_INCLUDE_DIRECTORIES "${CMAKE_CURRENT_LIST_DIR}")

function(use_common_headers target)
    if(NOT GAMMA_ATLAS_QUICK_BUILD)
        return()
    endif()
    # A header that cannot be used only costs time, but much of it, so that stays a warning.
    target_compile_options(${target} PRIVATE -Wno-error=invalid-pch)
    target_precompile_headers(${target} ${ARGN})
endfunction()

# The files of a folder must therefore not give one name to two things, even in unnamed namespaces.
# In ui/, whose folders are many and small, a folder's group has its subfolders too.
# CMake leaves out of the groups any file that has compile options of its own.
function(group_by_folder target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${GAMMA_ATLAS_QUICK_BUILD} UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        file(RELATIVE_PATH path "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.." "${source}")
        get_filename_component(folder "${path}" DIRECTORY)
        string(REGEX REPLACE "^(ui/[^/]+)/.*" "\\1" folder "${folder}")
        string(MAKE_C_IDENTIFIER "${folder}" group)
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
    endforeach()
endfunction()
