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
class Segmented;
class TokenText;

/// One head's attention on a text of the user's. It needs the model's weights, so it runs only when asked.
class MapPanel : public QWidget {
    Q_OBJECT

public:
    MapPanel(ProfileSession& session, JobQueue& engine);

    /// Once a map is shown, another head's follows by itself.
    void setHead(int id);
    /// Maps a place in the profile's own input, until the text is edited.
    void showPassage(const Example& example);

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
    void start();
    void computeAll(const MapRequest& request);
    void showView();
    void follow();
    void showResult(Result result);

    ProfileSession& m_session;
    Result m_result;
    std::optional<Example> m_passage;

    QPlainTextEdit* m_text;
    QSpinBox* m_layer;
    QSpinBox* m_head;
    QCheckBox* m_sink;
    Notice* m_notice;
    TokenText* m_tokens;
    QLabel* m_title;
    PlotView* m_plot;
    Segmented* m_view;
    PlotView* m_all;
    Task m_task;
};

} // namespace ga::ui
