add_qt_tests(LINK Qt6::Gui DEPENDS gamma-atlas)
