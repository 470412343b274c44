add_qt_tests(ORACLE experiments LINK gamma-atlas-ui)
