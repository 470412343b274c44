add_qt_tests(ORACLE tiny checkpoints experiments DEPENDS gamma-atlas)
