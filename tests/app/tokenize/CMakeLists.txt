add_qt_tests(ORACLE tokenizers DEPENDS gamma-atlas)
