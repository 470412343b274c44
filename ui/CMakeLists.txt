# Plots work on every point and cell. The rest spends its time in Qt, and is not optimised.
file(GLOB_RECURSE hot CONFIGURE_DEPENDS plots/*.cpp)
file(GLOB_RECURSE cold CONFIGURE_DEPENDS *.cpp *.h)
list(REMOVE_ITEM cold ${hot})

add_library(gamma-atlas-plots OBJECT ${hot})
target_link_libraries(gamma-atlas-plots PRIVATE gamma-atlas-core Qt6::Widgets Qt6::Charts)
group_by_folder(gamma-atlas-plots)

add_library(gamma-atlas-ui SHARED ${cold})
set_target_properties(gamma-atlas-ui PROPERTIES AUTOMOC ON)
target_link_libraries(gamma-atlas-ui PUBLIC gamma-atlas-core Qt6::Widgets Qt6::Svg PRIVATE gamma-atlas-plots)
target_link_options(gamma-atlas-ui PRIVATE LINKER:--no-undefined)
target_compile_options(gamma-atlas-ui PRIVATE -O0)
group_by_folder(gamma-atlas-ui)
use_common_headers(gamma-atlas-ui PRIVATE ${standardHeaders} <QBoxLayout> <QComboBox> <QDateTime> <QFormLayout>
    <QLabel> <QLineEdit> <QPainter> <QPushButton> <QSpinBox> <QTableView> <QThreadPool> <QTimer> <QToolButton>)

file(GLOB_RECURSE assets CONFIGURE_DEPENDS
    "${PROJECT_SOURCE_DIR}/resources/*.svg" "${PROJECT_SOURCE_DIR}/resources/*.qss"
    "${PROJECT_SOURCE_DIR}/resources/report/*")
qt_add_resources(gamma-atlas-ui assets PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${assets})
