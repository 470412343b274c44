add_qt_tests()
