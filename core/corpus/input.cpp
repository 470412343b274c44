#include "core/corpus/input.h"

#include "core/base/error.h"
#include "core/base/limits.h"
#include "core/base/random.h"
#include "core/corpus/built_in.h"
#include "core/corpus/id_file.h"
#include "core/corpus/origins.h"
#include "core/corpus/repeats.h"
#include "core/corpus/sequences.h"
#include "core/corpus/text_sequences.h"
#include "core/io/hash.h"

#include <QCryptographicHash>
#include <QtEndian>

#include <algorithm>
#include <span>

namespace ga {
namespace {

namespace fs = std::filesystem;

constexpr int shortestText = 64;
constexpr int shortestSequence = 16; ///< the fit range, 8 … n/2, is empty below this

InputShape presetShape(Preset preset)
{
    constexpr int protocolLength = 2065; // the shortest that reaches the atlas's last distance
    if (preset == Preset::Atlas)
        return {protocolLength, builtInDocumentCount};
    return preset == Preset::Quick ? InputShape{512, 4}
                                   : InputShape{protocolLength, preset == Preset::Standard ? 4 : 32};
}

InputShape askedShape(const InputRequest& request)
{
    const InputShape preset = presetShape(request.preset);
    const InputShape shape{request.length.value_or(preset.length),
                           request.sequences.value_or(preset.sequences)};
    const int shortest = request.kind == InputKind::Text ? shortestText : shortestSequence;
    if (shape.length < shortest || shape.length > limits::sequenceLength)
        fail("a length of {} tokens cannot be used. Choose from {} to the limit of {}.", shape.length,
             shortest, limits::sequenceLength);
    if (shape.sequences < 1 || shape.sequences > limits::sequences)
        fail("{} sequences cannot be used. Choose from 1 to the limit of {}.", shape.sequences,
             limits::sequences);
    if (std::int64_t{shape.length} * shape.sequences > limits::tokens)
        fail("{} sequences of {} tokens are past the limit of {} tokens in all. Use fewer or shorter ones.",
             shape.sequences, shape.length, limits::tokens);
    return shape;
}

bool isPastPositionTable(int length, const ModelFacts& model)
{
    return model.position == PositionScheme::Learned && model.contextLimit > 0 && length > model.contextLimit;
}

std::string describeFiles(const std::vector<fs::path>& files)
{
    constexpr std::size_t named = 3;
    std::string names;
    for (const fs::path& file : std::span(files).first(std::min(named, files.size())))
        names += (names.empty() ? "" : ", ") +
                 (file.has_filename() ? file : file.parent_path()).filename().string();
    return files.size() > named ? formatted("{} and {} more", names, files.size() - named) : names;
}

/// The ids that a model's config names under these keys, singly or in lists.
TokenIds idsOfConfig(const ModelSource& source, std::initializer_list<std::string_view> keys)
{
    const JsonView whole(source.config().value, source.config().path.string());
    TokenIds ids;
    for (const std::string_view key : keys) {
        const JsonView entry = whole[key] ? whole[key] : whole["text_config"][key];
        if (!entry)
            continue;
        for (const JsonView& id : entry.raw().is_array() ? entry.items() : std::vector{entry})
            ids.push_back(id.integer(std::numeric_limits<int>::min()));
    }
    return ids;
}

std::optional<std::int32_t> bosOfConfig(const ModelSource& source, const ModelFacts& model)
{
    const TokenIds ids = idsOfConfig(source, {"bos_token_id"});
    return ids.size() == 1 && ids[0] >= 0 && ids[0] < model.vocabulary ? std::optional(ids[0]) : std::nullopt;
}

/// With `prefix`, which gets what starts each sequence, the shape is only the most that is wanted.
Input textInput(const InputRequest& request, InputShape shape, const ModelFacts& model, ModelSource& source,
                std::vector<std::string>& notes, const Job& job, TokenIds* prefix = nullptr)
{
    const bool builtIn = request.files.empty();
    if (builtIn && (request.perDocument || !request.textField.empty()))
        fail({request.perDocument ? Remedy::Setting::PerDocument : Remedy::Setting::TextField},
             "the built-in text is read in one way; only a text of your own can be read in another.");
    const TextFormat& format = source.textFormat(job);
    const Tokenizer& tokenizer = *format.tokenizer;
    const bool borrows = request.chatLender && format.chatTemplate.empty() && format.templateObstacle.empty();
    DocumentReader documents(request.files, job, request.textField,
                             request.plainChat ? ChatWriter::plain()
                             : borrows         ? ChatWriter(*request.chatLender, "the other model's")
                                               : ChatWriter(format));
    notes.insert(notes.end(), format.notes.begin(), format.notes.end());
    const bool needsBos = request.bos != Bos::Auto || format.asksForBos;
    const Frame frame = frameOf(format, request.bos, model.encoder,
                                needsBos ? bosOfConfig(source, model) : std::nullopt, notes);
    if (std::ssize(frame.prefix) + std::ssize(tokenizer.suffix()) >= shape.length)
        fail("{}: the model has only {} positions, too few for any text.", source.config().origin(),
             shape.length);
    if (prefix)
        *prefix = frame.prefix;
    Input input{.description = std::string(builtInDescription)};
    std::size_t used = 0; // of the files and folders
    if (builtIn)
        input.ids = builtInSequences(tokenizer, shape, frame);
    else if (request.perDocument)
        input.ids = documentStarts(documents, tokenizer, shape, frame, notes);
    else
        input.ids = joinedSequences({}, documents, tokenizer, shape, frame, &used);
    if (!builtIn) {
        used = request.perDocument ? documents.pathStarts().size() : used;
        input.description = describeFiles(
            {request.files.begin(),
             request.files.begin() + static_cast<std::ptrdiff_t>(std::max<std::size_t>(used, 1))});
    }
    std::ranges::move(documents.notes(), std::back_inserter(notes));

    const auto count = static_cast<int>(input.ids.size());
    if (count < std::min(shortestText, shape.length))
        fail("{}: the text has only {} tokens, and at least {} are needed. Give a longer text.",
             input.description, count, shortestText);
    input.length = std::min(count, shape.length);
    input.sequences = count / input.length;
    input.ids.resize(static_cast<std::size_t>(input.length) * input.sequences);
    if (!prefix && (input.length < shape.length || input.sequences < shape.sequences))
        notes.push_back(formatted("There is too little text for {} × {} tokens, so the input is {} × {}.",
                                  shape.sequences, shape.length, input.sequences, input.length));
    if (const std::int32_t highest = std::ranges::max(input.ids); highest >= model.vocabulary)
        fail("{}: the tokenizer gives the id {}, but the model has only {} tokens. Use the model's own "
             "tokenizer files.",
             source.config().origin(), highest, model.vocabulary);
    return input;
}

Input randomInput(const InputRequest& request, InputShape shape, const ModelFacts& model, ModelSource& source,
                  std::vector<std::string>& notes, const Job& job)
{
    const Tokenizer* tokenizer = source.tokenizerIfAny(job);
    TokenIds special;
    if (!tokenizer) {
        special = idsOfConfig(source, {"bos_token_id", "eos_token_id", "pad_token_id"});
        notes.emplace_back(
            "The model has no usable tokenizer, so the random ids avoid only the special tokens "
            "that its config names.");
    }
    const auto isSpecial = [&](std::int32_t id) {
        return tokenizer ? tokenizer->isSpecial(id) : std::ranges::count(special, id) > 0;
    };
    const int size = tokenizer ? std::min(tokenizer->size(), model.vocabulary) : model.vocabulary;
    Input input{.description = "random tokens",
                .length = shape.length,
                .sequences = shape.sequences,
                .ids = randomIds(shape, size, isSpecial, request.seed)};
    if (input.ids.empty())
        fail("{}: the vocabulary has no ordinary tokens to draw from. Use token ids.",
             source.config().origin());

    if (request.bos == Bos::On) {
        std::optional<std::int32_t> bos = tokenizer ? source.textFormat(job).bos : std::nullopt;
        if (!bos)
            bos = tokenizer && !tokenizer->prefix().empty() ? tokenizer->prefix()[0]
                                                            : bosOfConfig(source, model);
        if (!bos)
            fail({Remedy::Setting::Bos}, "{}: the model names no BOS token, so none can be added.",
                 source.config().origin());
        for (std::size_t first = 0; first < input.ids.size(); first += shape.length)
            input.ids[first] = *bos;
        notes.emplace_back("Each sequence starts with the BOS token, as asked.");
    }
    return input;
}

/// The file sets the shape. Only a length or a count that was asked for by number cuts it.
Input idInput(const InputRequest& request, const ModelFacts& model, std::vector<std::string>& notes)
{
    if (request.files.size() != 1)
        fail("token ids are read from one file, but {} were given.", request.files.size());
    const std::string file = request.files[0].string();
    const std::vector<text::IdSequence> rows =
        text::readIdFile(file, model.vocabulary, request.sequences.value_or(limits::sequences), notes);
    const auto rowCount = static_cast<int>(rows.size());
    Input input{.description = describeFiles(request.files),
                .length = request.length.value_or(static_cast<int>(rows[0].ids.size())),
                .sequences = std::min(request.sequences.value_or(rowCount), rowCount)};
    if (input.length < shortestSequence)
        fail("{}, line {}: a sequence needs at least {} ids, and this has {}. Write each sequence on one "
             "line.",
             file, rows[0].line, shortestSequence, input.length);
    if (isPastPositionTable(input.length, model))
        fail("{}: the sequences have {} ids, but the model has only {} positions. Set a shorter length.",
             file, input.length, model.contextLimit);

    bool cut = false;
    for (const auto& [line, ids, bracketed] : std::span(rows).first(input.sequences)) {
        if (std::ssize(ids) < input.length || (!request.length && std::ssize(ids) > input.length))
            fail("{}, line {}: there are {} ids, not {}. Make all sequences equally long, or set a length "
                 "that all reach.",
                 file, line, ids.size(), input.length);
        cut |= std::ssize(ids) > input.length;
        input.ids.insert(input.ids.end(), ids.begin(), ids.begin() + input.length);
    }
    if (cut || input.sequences < rowCount)
        notes.push_back(
            formatted("Only the first {} × {} ids of the file are used.", input.sequences, input.length));
    if (request.sequences > rowCount)
        notes.push_back(
            formatted("The file has only {} of the {} sequences asked for.", rowCount, *request.sequences));
    return input;
}

std::string digestOf(const TokenIds& ids)
{
    QByteArray bytes(std::ssize(ids) * qsizetype{sizeof(std::int32_t)}, Qt::Uninitialized);
    qToLittleEndian<std::int32_t>(ids.data(), std::ssize(ids), bytes.data());
    return QCryptographicHash::hash(bytes, QCryptographicHash::Sha256).toHex().toStdString();
}

} // namespace

std::string_view nameOf(InputKind kind)
{
    return kind == InputKind::Text ? "text" : kind == InputKind::Random ? "random" : "token-ids";
}

bool isPrivate(const Input& input)
{
    const bool builtIn =
        input.description.starts_with("built-in ") && input.description.ends_with("(model-written)");
    return input.kind == InputKind::TokenIds || (input.kind == InputKind::Text && !builtIn);
}

bool sameTokens(const Input& one, const Input& other)
{
    return one.length == other.length && one.digest == other.digest &&
           (one.spelling.empty() || other.spelling.empty() || one.spelling == other.spelling);
}

std::string spellingOf(const Input& input, const Tokenizer* tokenizer)
{
    if (!tokenizer)
        return {};
    Hash hash;
    for (auto ids = input.ids.begin(); ids != input.ids.end(); ids += input.length) {
        for (const std::string& piece : tokenizer->pieces({ids, ids + input.length}))
            hash.add({piece.c_str(), piece.size() + 1});
    }
    return hash.hex();
}

InputShape plannedShape(const InputRequest& request, const ModelFacts& model)
{
    const InputShape asked = askedShape(request);
    if (request.kind == InputKind::TokenIds && !request.files.empty()) {
        std::vector<std::string> notes;
        const Input input = idInput(request, model, notes);
        return {input.length, input.sequences};
    }
    const bool tooLong =
        request.length ? isPastPositionTable(asked.length, model) : asked.length > model.contextLimit;
    if (model.contextLimit == 0 || !tooLong)
        return asked;
    // More sequences make up for the tokens that are lost, but the open protocol has one for each document.
    const int sameTokens = std::min(asked.length * asked.sequences / model.contextLimit, limits::sequences);
    const bool fixed = request.preset == Preset::Atlas || request.sequences;
    const bool partOfProtocol =
        request.preset != Preset::Thorough && !request.length && request.files.empty();
    return {model.contextLimit, fixed            ? asked.sequences
                                : partOfProtocol ? std::min(sameTokens, builtInDocumentCount)
                                                 : sameTokens};
}

Input sequencesFor(const InputRequest& request, const ModelFacts& model, ModelSource& source,
                   std::vector<std::string>& notes, const Job& job)
{
    job.check();
    const InputShape asked = askedShape(request);
    Input input;
    if (request.kind == InputKind::TokenIds) {
        input = idInput(request, model, notes);
        refusePadding(input, request.files[0].string(), [&](std::int32_t id) {
            const Tokenizer* tokenizer = source.tokenizerIfAny(job);
            return std::ranges::count(idsOfConfig(source, {"pad_token_id", "eos_token_id"}), id) > 0 ||
                   (tokenizer && id < tokenizer->size() && tokenizer->isSpecial(id));
        });
    } else {
        const InputShape shape = plannedShape(request, model);
        if (shape.length < asked.length && request.length)
            notes.push_back(formatted("The model has only {} positions, so {} × {} tokens became {} × {}.",
                                      shape.length, asked.sequences, asked.length, shape.sequences,
                                      shape.length));
        input = request.kind == InputKind::Text ? textInput(request, shape, model, source, notes, job)
                                                : randomInput(request, shape, model, source, notes, job);
    }
    if (model.contextLimit > 0 && input.length > model.contextLimit)
        notes.push_back(formatted("Sequences of {} tokens run past the model's training length of {}.",
                                  input.length, model.contextLimit));
    for (const auto& [length, note] : source.config().notesPast) {
        if (input.length > length)
            notes.push_back(note);
    }
    input.kind = request.kind;
    input.seed = request.seed;
    input.digest = digestOf(input.ids);
    if (isPrivate(input))
        rememberOrigin(input, request);
    if (const std::string remark = remarkOnRepeats(input); !remark.empty())
        notes.push_back(remark);
    return input;
}

RunningText runningText(const InputRequest& request, int most, const ModelFacts& model, ModelSource& source,
                        std::vector<std::string>& notes, const Job& job)
{
    RunningText text;
    Input& input = text.input;
    if (request.perDocument)
        fail({Remedy::Setting::PerDocument},
             "a haystack is one running text, in which documents are joined.");
    if (request.kind == InputKind::Text) {
        input = textInput(request, {most, 1}, model, source, notes, job, &text.prefix);
        input.ids.erase(input.ids.begin(), input.ids.begin() + std::ssize(text.prefix));
    } else {
        InputRequest plain{request.kind, request.files};
        plain.seed = request.seed;
        input = request.kind == InputKind::Random ? randomInput(plain, {most, 1}, model, source, notes, job)
                                                  : sequencesFor(plain, model, source, notes, job);
        text.prefix =
            frameOf(source.textFormat(job), request.bos, false, bosOfConfig(source, model), notes).prefix;
    }
    input = {request.kind,        input.description, static_cast<int>(input.ids.size()), 1, request.seed,
             digestOf(input.ids), input.ids};
    if (!remarkOnRepeats(input).empty())
        notes.emplace_back("The text repeats itself, which lowers the loss and makes facts easier to find "
                           "than in real text.");
    return text;
}

TokenIds randomIds(InputShape shape, int vocabulary, const TokenTest& isSpecial, std::uint64_t seed)
{
    constexpr int smallVocabulary = 2000;
    constexpr int lowest = 1000;
    constexpr int highest = 49'000;
    TokenIds ordinary;
    for (int id = vocabulary < smallVocabulary ? 0 : lowest; id <= std::min(vocabulary - 1, highest); ++id) {
        if (!isSpecial(id))
            ordinary.push_back(id);
    }
    TokenIds ids(ordinary.empty() ? 0 : static_cast<std::size_t>(shape.length) * shape.sequences);
    Random random(seed);
    for (std::int32_t& id : ids)
        id = ordinary[random.below(static_cast<int>(ordinary.size()))];
    return ids;
}

void refusePadding(const Input& input, const std::string& origin, const TokenTest& isSpecial)
{
    for (int sequence = 0; sequence < input.sequences; ++sequence) {
        const auto ids = std::span(input.ids).subspan(std::size_t{1} * sequence * input.length, input.length);
        const auto runOf = [](const auto& first, const auto& last) {
            return std::find_if(first, last, [&](std::int32_t id) { return id != *first; }) - first;
        };
        const std::ptrdiff_t start = runOf(ids.begin(), ids.end());
        const std::ptrdiff_t end = runOf(ids.rbegin(), ids.rend());
        // Two BOS tokens are a mistake that people study.
        for (const auto& [id, count, least] :
             {std::tuple(ids.back(), end, 2), std::tuple(ids.front(), start, 3)}) {
            if (count < least || count == input.length)
                continue;
            if (isSpecial(id) || (id == 0 && count >= shortestSequence))
                fail("{}: sequence {} {} with the id {} {} times over, which is padding. Save the ids "
                     "without it, and set a length that all reach.",
                     origin, sequence + 1, least == 2 ? "ends" : "starts", id, count);
        }
    }
}

Input partOf(const Input& input, int first, int count)
{
    const auto start = input.ids.begin() + std::ptrdiff_t{first} * input.length;
    const TokenIds ids(start, start + std::ptrdiff_t{count} * input.length);
    return {input.kind, input.description, input.length, count, input.seed, digestOf(ids), ids};
}

} // namespace ga
