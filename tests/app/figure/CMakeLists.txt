add_qt_tests(LINK gamma-atlas-ui ORACLE tiny DEPENDS gamma-atlas)
