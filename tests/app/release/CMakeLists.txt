add_qt_tests(LINK gamma-atlas-ui DEPENDS gamma-atlas)
