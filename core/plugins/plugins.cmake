# Each plugin holds a library that most runs do not need, and is loaded from the folder of gamma-atlas-core.
add_custom_target(gamma-atlas-plugins)

function(add_plugin name)
    add_library(gamma-atlas-${name} MODULE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${name}.cpp")
    target_link_libraries(gamma-atlas-${name} PRIVATE gamma-atlas-core Qt6::Core)
    target_include_directories(gamma-atlas-${name} SYSTEM PRIVATE "${BOOST_INCLUDE_DIR}")
    foreach(library IN LISTS ARGN)
        find_library(PLUGIN_${library}_LIBRARY ${library} REQUIRED)
        target_link_libraries(gamma-atlas-${name} PRIVATE ${PLUGIN_${library}_LIBRARY})
    endforeach()
    add_dependencies(gamma-atlas-plugins gamma-atlas-${name})
endfunction()

add_plugin(archive archive)
add_plugin(llama llama ggml-base)
add_plugin(onednn dnnl)
add_plugin(parquet parquet arrow)
target_sources(gamma-atlas-parquet PRIVATE "${CMAKE_CURRENT_LIST_DIR}/table.cpp")
target_compile_definitions(gamma-atlas-parquet PRIVATE QT_NO_KEYWORDS) # Arrow has its own `signals`
