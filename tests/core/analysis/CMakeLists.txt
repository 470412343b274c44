add_qt_tests(ORACLE analysis)
