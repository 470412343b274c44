file(GLOB sources CONFIGURE_DEPENDS test_*.py)
foreach(source IN LISTS sources)
    get_filename_component(name "${source}" NAME_WE)
    string(REPLACE test_ test_python_ name ${name})
    add_test(NAME ${name} COMMAND "${GAMMA_ATLAS_PYTHON}" -B -m pytest --quiet -rs -p no:cacheprovider "${source}")
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED "families;real;tiny" TIMEOUT 900 ENVIRONMENT
        "PYTHONPATH=${PROJECT_BINARY_DIR}/python;GAMMA_ATLAS_ORACLE=${GAMMA_ATLAS_ORACLE};GAMMA_ATLAS_PROGRAM=$<TARGET_FILE:gamma-atlas>;GAMMA_ATLAS_SKIPS=${PROJECT_BINARY_DIR}/Testing/${name}.log;${shareCores}")
endforeach()
