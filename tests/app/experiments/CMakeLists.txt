add_qt_tests(ORACLE tiny LINK gamma-atlas-ui DEPENDS gamma-atlas)
