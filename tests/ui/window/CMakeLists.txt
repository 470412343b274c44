add_library(window-driver STATIC driver.cpp every_view.cpp)
target_link_libraries(window-driver PUBLIC gamma-atlas-ui test-support)
use_common_headers(window-driver PRIVATE ${testHeaders} <QLabel> <QPainter> <QPushButton> <QTableView>)

add_qt_tests(ORACLE stored tiny training LINK window-driver)

if(NOT GAMMA_ATLAS_SANITIZED)
    add_test(NAME test_window_layout_scaled COMMAND test_window_layout)
    set_tests_properties(test_window_layout_scaled PROPERTIES ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QT_SCALE_FACTOR=1.5")
endif()

# What scripts/pictures runs.
add_executable(window-pictures pictures.cpp)
target_link_libraries(window-pictures PRIVATE window-driver)
