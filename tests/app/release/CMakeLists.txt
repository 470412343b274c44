add_qt_tests(DEPENDS gamma-atlas)
