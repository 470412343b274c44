add_qt_tests(ORACLE real)
