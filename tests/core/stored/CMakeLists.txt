add_qt_tests(ORACLE families ollama stored tiny)
# llama.cpp runs our own GGUF adapter, which holds its writer to the format.
target_link_libraries(test_gguf PRIVATE ${PLUGIN_llama_LIBRARY})
