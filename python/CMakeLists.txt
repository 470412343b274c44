# The module, as a package in the build's python/. One binding serves Python 3.12 and later. A wheel adds
# another for 3.11, whose headers GAMMA_ATLAS_PYTHON_311 then names.
find_path(NANOBIND_DIR src/nb_combined.cpp PATHS "${GAMMA_ATLAS_PYTHON_PREFIX}/lib/python3.12/site-packages/nanobind" REQUIRED)
find_path(ROBIN_MAP_DIR tsl/robin_map.h HINTS "${NANOBIND_DIR}/ext/robin_map/include" "${GAMMA_ATLAS_PYTHON_PREFIX}/include" REQUIRED)
set(package "${CMAKE_CURRENT_BINARY_DIR}/gamma_atlas")

# What needs no Python is compiled once.
add_library(gamma-atlas-arguments OBJECT binding/arguments.cpp binding/runs.cpp)
target_link_libraries(gamma-atlas-arguments PUBLIC gamma-atlas-core)
target_include_directories(gamma-atlas-arguments SYSTEM PUBLIC "${BOOST_INCLUDE_DIR}")
target_compile_options(gamma-atlas-arguments PUBLIC -O0 -fvisibility=hidden)

function(add_binding target headers suffix)
    add_library(${target} MODULE binding/module.cpp "${NANOBIND_DIR}/src/nb_combined.cpp")
    target_include_directories(${target} SYSTEM PRIVATE "${headers}" "${NANOBIND_DIR}/include" "${ROBIN_MAP_DIR}")
    target_compile_options(${target} PRIVATE -fno-strict-aliasing)
    target_link_libraries(${target} PRIVATE gamma-atlas-arguments)
    set_target_properties(${target} PROPERTIES
        OUTPUT_NAME _core PREFIX "" SUFFIX ${suffix} LIBRARY_OUTPUT_DIRECTORY "${package}")
    add_dependencies(${target} gamma-atlas-plugins)
endfunction()

add_binding(gamma-atlas-python "${GAMMA_ATLAS_PYTHON_PREFIX}/include/python3.12" .abi3.so)
target_compile_definitions(gamma-atlas-python PRIVATE Py_LIMITED_API=0x030C0000)
if(GAMMA_ATLAS_PYTHON_311)
    add_binding(gamma-atlas-python311 "${GAMMA_ATLAS_PYTHON_311}" .cpython-311-x86_64-linux-gnu.so)
    set_target_properties(gamma-atlas-python311 PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

file(MAKE_DIRECTORY "${package}")
file(GLOB sources CONFIGURE_DEPENDS gamma_atlas/*.py gamma_atlas/*.pyi gamma_atlas/py.typed)
foreach(source IN LISTS sources)
    get_filename_component(name "${source}" NAME)
    file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()
