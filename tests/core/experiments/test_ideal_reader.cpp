#include "core/experiments/common/statistics.h"
#include "core/experiments/reach/report.h"
#include "tests/support/expect.h"
#include "tests/support/scratch.h"

#include <map>

using namespace ga;
using namespace ga::test;

namespace {

std::string record(const std::string& text, const std::string& topic)
{
    return "{\"text\": \"" + text + "\", \"topic\": \"" + topic + "\"}\n";
}

} // namespace

class TestIdealReader : public QObject {
    Q_OBJECT

private slots:
    void countsComparisons()
    {
        QCOMPARE(comparisonCount(1024, {}), 524'800);
        QCOMPARE(comparisonCount(1024, {64}), 63'520);
        for (const int window : {1, 7, 30, 31}) {
            for (const bool keepSink : {false, true}) {
                int pairs = 0;
                for (int query = 0; query < 30; ++query) {
                    for (int key = 0; key <= query; ++key)
                        pairs += query - key < window || (keepSink && key == 0) ? 1 : 0;
                }
                QCOMPARE(comparisonCount(30, {window, 1, keepSink}), pairs);
            }
        }
    }

    // The ends are the roots p of (share − p)² = 1.96² p(1 − p)/n.
    void givesWilsonsInterval()
    {
        VERIFY_NEAR(wilsonInterval(81.0 / 263, 263).low, 0.2553, 5e-5);
        VERIFY_NEAR(wilsonInterval(81.0 / 263, 263).high, 0.3662, 5e-5);
        QCOMPARE(wilsonInterval(0, 20).low, 0.0);
        VERIFY_NEAR(wilsonInterval(0, 20).high, 0.1611, 5e-5);
    }

    void generatesBalancedStreams()
    {
        const StreamSet set = generateStreams({}, 5);
        QCOMPARE(set.streams.size(), 240);
        QCOMPARE(set.topics.size(), 8);
        std::map<std::pair<std::size_t, int>, int> byLengthAndTopic;
        std::map<std::size_t, int> distracted;
        for (const TicketStream& stream : set.streams) {
            const std::vector<StreamWord> words = wordsOf(stream.text, set.topics);
            QCOMPARE(words[3].topic, stream.topic);
            ++byLengthAndTopic[{words.size(), stream.topic}];
            for (std::size_t at = 4; at < words.size(); ++at) {
                if (words[at].topic == StreamWord::noTopic)
                    continue;
                QCOMPARE_NE(words[at].topic, stream.topic);
                QCOMPARE_LE(words.size() - 1 - at, 11);
                ++distracted[words.size()];
            }
        }
        // Four words open a stream, and three end it.
        const std::map<std::size_t, int> expected{{11, 14}, {15, 14}, {27, 14},
                                                  {51, 14}, {99, 14}, {147, 14}};
        QCOMPARE(distracted, expected);
        QCOMPARE(byLengthAndTopic.size(), 48);
        for (const auto& [cell, count] : byLengthAndTopic)
            QCOMPARE(count, 5);
        QCOMPARE(streamsJsonLines(generateStreams({}, 5)), streamsJsonLines(set));
        QCOMPARE_NE(streamsJsonLines(generateStreams({}, 6)), streamsJsonLines(set));
    }

    // The topic lies 7, 11, 23, 47, 95 or 143 words back, in 40 streams each.
    void showsWhatCoverageDoes()
    {
        const ReachResult result = runReach({});
        QCOMPARE(result.distracted, 84);
        QCOMPARE(result.readers.size(), 6);
        for (int index = 0; index < 4; ++index) {
            const ReaderResult& reader = result.readers[index];
            VERIFY_NEAR(reader.greedy.hit, (index + 1) / 6.0, 1e-12);
            for (std::size_t bucket = 0; bucket < result.buckets.size(); ++bucket)
                QCOMPARE(reader.buckets[bucket].hit,
                         result.buckets[bucket].high < reader.coverage.window ? 1 : 0);
        }
        // A window of 64 holds every distractor, and loses the topic in 2 × 14 of their streams.
        VERIFY_NEAR(result.readers[3].greedy.wrong, 28.0 / 240, 1e-12);
        // 0.94¹¹ is above a status word's 0.25, and 0.94⁹⁵ is below the last word's 0.02.
        const ReaderResult& decay = result.readers[4];
        VERIFY_NEAR(decay.greedy.wrong, 0.35, 1e-12);
        VERIFY_NEAR(decay.buckets[1].hit, 0.65, 1e-12);
        QCOMPARE(decay.buckets[4].hit, 0);

        for (const AnswerShares& bucket : result.full().buckets)
            QCOMPARE(bucket.hit, 1);
        VERIFY_NEAR(result.full().randomTies.hit, 1 - 0.35 / 2, 1e-12);
        QCOMPARE(result.full().compared, 40 * (66 + 120 + 378 + 1326 + 4950 + 10'878));
        QVERIFY(explainReach(result).find("the earliest wins; breaking ties at random gives 82.5%") !=
                std::string::npos);
    }

    void weighsEveryWord()
    {
        const Scratch scratch;
        const ReachResult result =
            runReach({.file = scratch.write("s.jsonl", record("Tea. Still pending; coffee, then?", "tea") +
                                                           record("coffee is closed", "coffee")),
                      .windows = {2},
                      .decays = {0.5}});
        const ReaderResult& window = result.readers[0];
        QCOMPARE(window.greedy.wrong, 0.5);
        QCOMPARE(window.greedy.empty, 0.5);
        QCOMPARE(window.compared, 9 + 5);
        const double first = 1.0 / 16 + 0.02 / 8 + 0.25 / 4 + 1.0 / 2 + 0.02;
        const double second = 1.0 / 4 + 0.02 / 2 + 0.25;
        VERIFY_NEAR(result.readers[1].sampled.hit, (1.0 / 16 / first + 1.0 / 4 / second) / 2, 1e-12);
        VERIFY_NEAR(result.readers[1].sampled.wrong, 1.0 / 2 / first / 2, 1e-12);
        VERIFY_NEAR(result.full().sampled.hit, (1 / 2.29 + 1 / 1.27) / 2, 1e-12);
        QCOMPARE(result.full().randomTies.hit, 0.75);
    }

    void readsStreamsAsPeopleSaveThem()
    {
        const Scratch scratch;
        const StreamSet set = generateStreams({.count = 12}, 1);
        const ReachResult copied = runReach({.file = scratch.write("copy.jsonl", streamsJsonLines(set))});
        const ReachResult generated = runReach({.generated = {.count = 12}, .seed = 1});
        QCOMPARE(copied.readers[4].sampled.hit, generated.readers[4].sampled.hit);

        const StreamSet untidy = readStreams(scratch.write(
            "untidy.jsonl", "\xEF\xBB\xBF\r\n{\"Text\": \"«Thé» or tea? \", \"TOPIC\": \" thé\", "
                            "\"distractor\": \"Tea\", \"id\": 4}\r\n\r\n" +
                                record("THÉ again", "THÉ")));
        QCOMPARE(untidy.topics, (std::vector<std::string>{"thé", "Tea"}));
        QCOMPARE(untidy.streams[0].text, "«Thé» or tea?");
        QCOMPARE(untidy.streams[1].topic, 0);
    }

    void namesWhatIsWrong()
    {
        const Scratch scratch;
        const auto read = [&](const std::string& lines) { readStreams(scratch.write("s.jsonl", lines)); };
        VERIFY_ERROR(read(record("tea", "tea") + record("milk", "coffee")), "s.jsonl, line 2: \"topic\" is");
        VERIFY_ERROR(read(record("green tea", "green tea")), "must be one word");
        VERIFY_ERROR(read(record("tea", "tea")), "at least two topics");
        VERIFY_ERROR(read("{\"text\": \"tea\"}"), "\"topic\" is missing");
        VERIFY_ERROR(read("[\n" + record("tea", "tea") + "]"), "Write each stream on one line");
        VERIFY_ERROR(runReach({.windows = {0}}), "a window of 0");
        VERIFY_ERROR(runReach({.decays = {noValue}}), "a decay of nan");
        VERIFY_ERROR(generateStreams({.count = 100'000, .fillers = {1000}}, 0), "past the limit");
    }
};

QTEST_GUILESS_MAIN(TestIdealReader)
#include "test_ideal_reader.moc"
