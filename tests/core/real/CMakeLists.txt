# Whole models are too slow under the sanitizers, and the small ones take the same paths.
if(GAMMA_ATLAS_APP)
    add_qt_tests(ORACLE real)
endif()
