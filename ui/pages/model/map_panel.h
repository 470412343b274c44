#pragma once

#include "core/profile/attention_map.h"
#include "ui/pages/model/profile_session.h"
#include "ui/plots/figure.h"

#include <QWidget>

class QCheckBox;
class QLabel;
class QPlainTextEdit;
class QSpinBox;

namespace ga::ui {

class Notice;
class PlotView;
class TokenText;

/// One head's attention on a text of the user's. It needs the model's weights, so it runs only when asked.
class MapPanel : public QWidget {
    Q_OBJECT

public:
    MapPanel(const ProfileSession& session, JobQueue& engine);

    /// Once a map is shown, another head's follows by itself.
    void setHead(int id);

signals:
    void headChosen(int id);

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Result {
        std::shared_ptr<const AttentionMap> map;
        FigurePtr withSink;
        FigurePtr withoutSink;
    };

    void showFile(bool another);
    void compute();
    void follow();
    void showResult(Result result);

    const ProfileSession& m_session;
    Result m_result;

    QPlainTextEdit* m_text;
    QSpinBox* m_layer;
    QSpinBox* m_head;
    QCheckBox* m_sink;
    Notice* m_notice;
    TokenText* m_tokens;
    QLabel* m_title;
    PlotView* m_plot;
    Task m_task;
};

} // namespace ga::ui
