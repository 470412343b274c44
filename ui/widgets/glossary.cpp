#include "ui/widgets/glossary.h"

#include <QRegularExpression>

#include <algorithm>

namespace ga::ui {

const std::vector<Term>& glossary()
{
    static const std::vector<Term> terms{
        {"γ", "γ",
         "How fast attention fades with distance: a small γ looks far, and a large one stays close. At γ = "
         "1, "
         "a token twice as far back gets half the attention. It is the exponent in A(d) ∝ d^−γ."},
        {"Attention", "attention",
         "At each token, a model weighs the other tokens by how much it will draw on them. The weights add "
         "up to 1."},
        {"Token", "tokens?",
         "A word or a piece of one: the unit in which a model reads, and distances are counted."},
        {"Head", "heads?",
         "One of the model's many readers, each with its own attention. They are stacked in layers, and head "
         "5.1 is number 1 of layer 5, both counted from 0."},
        {"Power law", "[Pp]ower law",
         "A curve that loses the same share at every doubling of the distance. On these axes it is a "
         "straight "
         "line, and γ is its slope."},
        {"Random tokens", "[Rr]andom tokens",
         "Tokens drawn by lot, so that they mean nothing. They show what a model does from position alone."},
        {"Open protocol", "open protocol|Atlas preset",
         "One fixed way to measure, on a text that comes with the program, so that anyone gets the same γ."},
        {"Perplexity", "[Pp]erplexity",
         "How surprised the model is by each next token, as the number of equal choices that would surprise "
         "it as much. Lower is better."},
        {"Cache", "(?:KV )?cache",
         "What a model keeps in memory of each earlier token while it writes. It grows with the text."},
        {"γ_Padé", "γ_Padé",
         "The γ predicted from the rotary base θ and a length T alone: (2θ − T√2) / (2θ + T√2). It gets the "
         "centre of the measured values, not any one model's."},
        {"Δγ", "Δγ",
         "γ on text minus γ on random tokens: what real text changes. Random tokens still pass through "
         "trained weights."},
        {"θ", "θ",
         "The base of the rotary position embedding (rope_theta). A larger θ turns more slowly with "
         "distance. Models with ALiBi or learned positions have none."},
        {"R²", "R²|[Gg]rade",
         "How straight the curve is on log-log axes. Above 0.95 the fit is good, from 0.85 coarse, and below "
         "that poor. Read it before γ."},
        {"ΔR²", "ΔR²",
         "R² of the power law minus R² of an exponential on the same points. Below 0, the exponential fits "
         "better."},
        {"Phase", "[Pp]hase(?: [AB])?",
         "Phase A is γ < 1, a heavy tail that looks far. Phase B is γ > 1, which concentrates nearby. An "
         "interval that spans 1 is undecided."},
        {"Atlas γ", "[Aa]tlas γ|[Aa]nchored",
         "The atlas's protocol: the weight on the keys around position 49, from queries 10 to 2000 tokens "
         "later. Only this γ can stand beside the published ones."},
        {"Pairs", "[Pp]airs",
         "The textbook procedure: the mean weight over all query and key pairs at each distance, without the "
         "sinks, fitted in quarter-octave bins."},
        {"Sink", "[Ss]ink(?:s| mass)?",
         "A token on which many heads park the attention that they do not need: the first one, and in some "
         "models others, such as the first full stop. Sinks are left out of every fit. Sink mass is the mean "
         "weight on them."},
        {"Loss", "[Ll]oss",
         "How surprised the model is by each next token, in nats. A trained model is far below the loss of "
         "guessing."},
        {"Tail mass", "[Tt]ail(?: mass)?",
         "The share of a head's non-sink weight that lies in the fit range. Under 1%, γ describes almost "
         "none of what the head does."},
        {"Uniform baseline", "[Uu]niform(?: baseline)?",
         "The γ of a head that spreads its attention evenly, which is also what an untrained model measures. "
         "Only the distance from it shows something learned."},
        {"Interval", "[Ii]ntervals?",
         "A 95% interval. Over sequences (“seq.”), the kind shown for your own profiles, it asks whether "
         "other text would give another γ. Over the fitted points, the kind that is published, it asks how "
         "straight the line is."},
        {"Horizon", "[Hh]orizon",
         "θ (1 − γ) √2 / (1 + γ) tokens, for γ < 1: the Padé formula inverted. It says something only for a "
         "measured γ, and is unvalidated."},
        {"D_f", "D_f",
         "The smallest window that holds a share f of the attention of a pure power law over T tokens. It is "
         "unvalidated."},
        {"Mean distance", "[Mm]ean distance",
         "The mean distance in tokens, weighted by attention, sink left out."},
        {"Span", "Span(?: 90)?", "The smallest distance that holds 90% of a head's non-sink weight."},
        {"Peak distance", "Peak(?: distance)?|peak distance",
         "The median distance from a query to its strongest non-sink key. It is 1 for a previous-token "
         "head."},
        {"Entropy", "[Ee]ntropy",
         "The mean entropy of a row of attention, in nats. A sharp head has little."},
        {"Recall", "[Rr]ecalls?",
         "Passages of random tokens are planted in the text and begun again at its end. Recall is the share "
         "of "
         "their tokens that the model then predicts."},
        {"Role", "[Rr]oles?",
         "Where a head looks on random tokens that come twice: at the previous token, at the earlier copy of "
         "its "
         "own (duplicate), or at what followed that (induction). A sink head rests on the first token."},
        {"MHA, GQA, MQA", "MHA|GQA|MQA",
         "Multi-head attention gives each head its own keys and values. Grouped-query attention shares them "
         "within groups of heads, and multi-query attention among all."},
        {"MoE", "MoE", "A mixture of experts: each token passes through a few of a layer's many MLPs."},
        {"ALiBi", "ALiBi",
         "A position scheme that subtracts a fixed slope times the distance from each score."},
    };
    return terms;
}

namespace {

/// Group i + 1 matches term i as a whole word.
QRegularExpression anyTerm()
{
    QStringList groups;
    for (const Term& term : glossary())
        groups << '(' + term.pattern + ')';
    return QRegularExpression("(?<!\\w)(?:" + groups.join('|') + ")(?!\\w)",
                              QRegularExpression::UseUnicodePropertiesOption);
}

} // namespace

std::vector<Mention> mentionsIn(const QString& text)
{
    static const QRegularExpression pattern = anyTerm();
    std::vector<Mention> mentions;
    for (const QRegularExpressionMatch& match : pattern.globalMatch(text)) {
        const Term* term = &glossary()[match.lastCapturedIndex() - 1];
        if (std::ranges::find(mentions, term, &Mention::term) == mentions.end())
            mentions.push_back({match.capturedStart(), match.capturedLength(), term});
    }
    return mentions;
}

QString typeset(const QString& text)
{
    static const QRegularExpression subscript("(?<![\\w/-])(γ(?=_Padé)|D(?=_f\\b))_(Padé|f)");
    return text.toHtmlEscaped().replace(subscript, "\\1<sub>\\2</sub>");
}

QString termsTip(const QString& text)
{
    QString tip;
    for (const Mention& mention : mentionsIn(text))
        tip += "<p><b>" + typeset(mention.term->name) + "</b><br>" + typeset(mention.term->meaning) + "</p>";
    return tip;
}

QString plainTip(const QString& text)
{
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

} // namespace ga::ui
