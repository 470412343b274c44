add_qt_tests(LINK Qt6::Gui ORACLE tiny DEPENDS gamma-atlas)
