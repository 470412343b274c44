add_qt_tests(ORACLE families tiny DEPENDS gamma-atlas)
