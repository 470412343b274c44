# Most of a file's compile time goes on headers, so the presets share that work. The lint preset does not, and so
# checks that each file stands alone.
option(GAMMA_ATLAS_QUICK_BUILD "Compile each folder as one unit, and precompile common headers" OFF)

# Names that are private to a file must then differ within its folder.
function(compile_by_folder target)
    if(NOT GAMMA_ATLAS_QUICK_BUILD)
        return()
    endif()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(GET folder FILENAME group)
        if(source MATCHES "/torch_[a-z]*\\.cpp$")
            set(group torch)
        endif()
        set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${group}")
    endforeach()
endfunction()

# For programs whose files cannot be joined: the commands and the tests. They are not optimised.
function(use_common_headers target)
    if(NOT GAMMA_ATLAS_QUICK_BUILD)
        return()
    endif()
    set_target_properties(${target} PROPERTIES PCH_WARN_INVALID OFF)
    target_precompile_headers(${target} ${ARGN})
endfunction()
