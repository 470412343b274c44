# What `cmake --install` puts in a prefix.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# The library's promised interface is these headers and those that they include.
set(headers
    library/imports/import.h library/library.h library/standing.h atlas/published.h atlas/summary.h atlas/table.h
    base/error.h batch/batch.h batch/model_list.h io/version.h tokenizer/tokenizer.h
    profile/analysis.h profile/attention_map.h profile/curves.h profile/pipeline.h profile/profile_file.h
    experiments/common/result_file.h)
# An experiment's request, result and function are in NAME/NAME.h.
file(GLOB descriptors CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/core" core/experiments/*/descriptor.cpp)
list(TRANSFORM descriptors REPLACE "([^/]*)/descriptor.cpp" "\\1/\\1.h")
list(APPEND headers ${descriptors})
set(installed "")
while(headers)
    list(POP_FRONT headers header)
    if(NOT header IN_LIST installed)
        list(APPEND installed ${header})
        get_filename_component(folder ${header} DIRECTORY)
        install(FILES core/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gamma-atlas/core/${folder})
        set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS core/${header})
        file(STRINGS core/${header} included REGEX "^#include \"core/")
        list(TRANSFORM included REPLACE "^#include \"core/(.*)\".*" "\\1")
        list(APPEND headers ${included})
    endif()
endwhile()

# The structs grow, so a binary must not load another minor version.
set_target_properties(gamma-atlas-core PROPERTIES
    EXPORT_NAME core SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set(plugins gamma-atlas-archive gamma-atlas-llama gamma-atlas-onednn gamma-atlas-parquet)
if(GAMMA_ATLAS_APP)
    list(APPEND plugins gamma-atlas-drawing)
endif()
install(TARGETS ${plugins} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
if(TARGET gamma-atlas-torch)
    list(APPEND plugins gamma-atlas-torch)
    install(TARGETS gamma-atlas-torch LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} OPTIONAL)
endif()
install(TARGETS gamma-atlas-core EXPORT GammaAtlas INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gamma-atlas)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/GammaAtlas)
install(EXPORT GammaAtlas NAMESPACE GammaAtlas:: FILE GammaAtlasConfig.cmake DESTINATION ${package})
write_basic_package_version_file(GammaAtlasConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/GammaAtlasConfigVersion.cmake" DESTINATION ${package})

install(FILES LICENSE CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/gamma-atlas)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/gamma-atlas)

set(binaries gamma-atlas-core ${plugins})
if(GAMMA_ATLAS_APP)
    list(APPEND binaries gamma-atlas gamma-atlas-ui)
    install(TARGETS gamma-atlas gamma-atlas-ui)
    install(FILES resources/gamma-atlas.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
    install(FILES resources/icons/gamma-atlas.svg
        DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
endif()

# Our own libraries are found from wherever the prefix is moved to, and the others where they were at link time.
file(RELATIVE_PATH binToLib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(${binaries} PROPERTIES
    INSTALL_RPATH "$ORIGIN;$ORIGIN/${binToLib}" INSTALL_RPATH_USE_LINK_PATH ON)
