add_qt_tests(ORACLE experiments families)
