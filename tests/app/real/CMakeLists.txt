add_qt_tests(ORACLE real LINK gamma-atlas-ui)
