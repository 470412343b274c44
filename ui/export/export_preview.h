#pragma once

#include "ui/export/export.h"

#include <QStackedWidget>

class QLabel;
class QPlainTextEdit;

namespace ga::ui {

/// Shows what an export would write: the page, as large as fits, or the first lines of a table.
class ExportPreview : public QStackedWidget {
public:
    explicit ExportPreview(FigurePtr figure, QWidget* parent = nullptr);

    void present(const FormatFacts& format, const ExportOptions& options);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void drawPage();

    FigurePtr m_figure;
    ExportOptions m_options;
    std::optional<ExportFormat> m_textFormat;
    QLabel* m_page;
    QPlainTextEdit* m_text;
};

} // namespace ga::ui
