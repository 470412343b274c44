add_qt_tests(ORACLE tiny DEPENDS gamma-atlas)
