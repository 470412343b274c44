add_executable(bench-probe probe.cpp)
target_link_libraries(bench-probe PRIVATE test-support ${PLUGIN_dnnl_LIBRARY})
