add_qt_tests(ORACLE tiny)
