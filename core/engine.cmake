# The engine: checkpoints, attention and the forward pass. It sees neither Qt nor torch.
option(GAMMA_ATLAS_CPU_KERNEL "Build the fused CPU path (Highway)" ON)

find_package(OpenMP REQUIRED COMPONENTS CXX)
find_path(BOOST_INCLUDE_DIR boost/json.hpp REQUIRED)

set(core "${CMAKE_CURRENT_LIST_DIR}")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS
    "${core}/base/*.cpp" "${core}/checkpoint/*.cpp" "${core}/attention/*.cpp" "${core}/model/*.cpp")
list(FILTER sources EXCLUDE REGEX "/(model/torch|checkpoint/(adapter|gguf|quantised))/[^/]*$")
if(NOT GAMMA_ATLAS_CPU_KERNEL)
    list(FILTER sources EXCLUDE REGEX "/cpu/[^/]*$")
endif()
# Whoever links the engine adds this file and libzip, which a GPU server may not have.
list(REMOVE_ITEM sources "${core}/checkpoint/pytorch/zip_listing.cpp")
add_library(gamma-atlas-engine OBJECT ${sources})
target_include_directories(gamma-atlas-engine PUBLIC "${core}/..")
target_include_directories(gamma-atlas-engine SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_link_libraries(gamma-atlas-engine PRIVATE OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})

if(GAMMA_ATLAS_CPU_KERNEL)
    find_package(hwy REQUIRED)
    target_link_libraries(gamma-atlas-engine PRIVATE hwy::hwy)
    target_compile_definitions(gamma-atlas-engine PRIVATE GAMMA_ATLAS_CPU_KERNEL)
    # Unoptimised vector code is a hundred times slower, which would make a debug build useless.
    set_source_files_properties("${core}/attention/cpu/kernel.cpp" "${core}/model/cpu/cpu_backend.cpp"
        "${core}/model/cpu/activation.cpp" "${core}/model/cpu/panel_linear.cpp" "${core}/model/memory.cpp"
        "${core}/model/cpu/recurrence.cpp"
        PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
endif()

# The libtorch backend, which `host`, the binary that holds the engine, loads from its own folder.
# Without libtorch there is no such target.
function(add_torch_plugin host)
    # Torch's own CMake package needs the CUDA toolkit whenever libtorch has CUDA. We compile no device code, so
    # the headers and the libraries are enough.
    find_path(TORCH_INCLUDE_DIR ATen/core/Tensor.h)
    if(NOT TORCH_INCLUDE_DIR)
        return()
    endif()
    foreach(name IN ITEMS torch torch_cpu c10)
        find_library(TORCH_${name}_LIBRARY ${name} REQUIRED)
    endforeach()
    file(GLOB sources CONFIGURE_DEPENDS "${core}/model/torch/*.cpp")
    add_library(gamma-atlas-torch MODULE ${sources})
    target_include_directories(gamma-atlas-torch PRIVATE "${core}/..")
    target_include_directories(gamma-atlas-torch SYSTEM
        PRIVATE "${TORCH_INCLUDE_DIR}" "${TORCH_INCLUDE_DIR}/torch/csrc/api/include")
    # No symbol comes from libtorch itself, but loading it is what registers CUDA.
    target_link_libraries(gamma-atlas-torch PRIVATE ${host}
        -Wl,--push-state,--no-as-needed ${TORCH_torch_LIBRARY} -Wl,--pop-state
        ${TORCH_torch_cpu_LIBRARY} ${TORCH_c10_LIBRARY})
endfunction()
