add_qt_tests(ORACLE checkpoints)
