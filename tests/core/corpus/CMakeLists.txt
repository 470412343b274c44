add_qt_tests(ORACLE tokenizers)
