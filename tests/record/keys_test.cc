#include <gmock/gmock.h>

#include <random>

#include "record/byte_block.h"
#include "record/field_splitter.h"
#include "record/layout.h"
#include "record/subscriber.h"
#include "record/time_parser.h"
#include "tests/support/errors.h"

namespace cdrstore {
namespace {

using testing::ElementsAre;

std::string ReadWith(const TimeParser& parser, std::string_view text) {
  const auto time = parser.Parse(text);
  return time ? FormatCompactTime(time->first) : "none";
}

std::vector<std::string> SplitWith(const Splitting& splitting, std::string_view record) {
  FieldSplitter splitter(splitting);
  const auto fields = splitter.Split(record);
  return {fields.begin(), fields.end()};
}

TEST(CountByte, CountsInTextsOfAnyLengthAndDensity) {
  std::mt19937 random(1);
  for (size_t size = 0; size < 700; ++size) {
    std::string text(size, '|');
    EXPECT_EQ(CountByte(text, '|'), size);
    for (char& c : text) c = "|\xfc"[random() % 2];
    EXPECT_EQ(CountByte(text, '|'), std::ranges::count(text, '|'));
  }
}

TEST(Subscriber, LosesOnlyTheStoresOwnCountryCode) {
  for (const char* text :
       {"13900000412", "+8613900000412", "008613900000412", " 8613900000412\t"}) {
    EXPECT_EQ(NormalizeSubscriber(text, "86"), "13900000412");
  }
  for (const char* text :
       {"10086", "8610086", "8623900000412", "+4915100000412", "861390000041x"}) {
    EXPECT_EQ(NormalizeSubscriber(text, "86"), text);
  }
  EXPECT_EQ(NormalizeSubscriber("+4915100000412", "49"), "15100000412");
  EXPECT_EQ(NormalizeSubscriber("4915100000412", "49"), "4915100000412");
}

TEST(TimeParser, ReadsWhateverStartsWithTheYear) {
  const TimeParser parser("Asia/Shanghai");
  for (const char* text :
       {"20170418212802", "20170418212802123", "20170418T212802", "2017-04-18 21:28:02.750",
        "2017.4.18 21.28.02", "2017/04/18 9:28:02 PM", "2017年4月18日 下午9时28分2秒",
        "2017-04-18T13:28:02Z", "2017-04-18 15:28:02 +02:00", "2017-04-19T00:58:02+1130"}) {
    EXPECT_EQ(ReadWith(parser, text), "20170418212802") << text;
  }
  EXPECT_EQ(ReadWith(parser, "2017-04-18 12:05 AM"), "20170418000500");
}

TEST(TimeParser, GuessesNothing) {
  const TimeParser parser("UTC");
  for (const char* text : {"", "04/05/2017", "170418", "1492478882", "2017041809280", "20170231",
                           "2017-04-18 24:00:00", "2017-04-18 09", "2017-04-18 09:28:02 CST",
                           "2017-04-18 13:00 PM", "2017-04-181", "2017-04-18 09:28:02x"}) {
    EXPECT_EQ(ReadWith(parser, text), "none") << text;
  }
}

TEST(TimeParser, ConvertsOnlyTimesThatAreNotOnTheStoresClock) {
  EXPECT_EQ(ReadWith(TimeParser("Asia/Shanghai", "epoch"), "1492478882.5"), "20170418092802");
  EXPECT_EQ(ReadWith(TimeParser("Asia/Shanghai", "epoch_ms"), "1492478882999"), "20170418092802");
  EXPECT_EQ(ReadWith(TimeParser("Asia/Shanghai", "", "UTC"), "20170418012802"), "20170418092802");
  EXPECT_EQ(ReadWith(TimeParser("UTC", "%d/%m/%Y %H:%M %z"), "04/05/2017 09:28 +0800"),
            "20170504012800");
  const TimeParser berlin("Europe/Berlin", "%d.%m.%Y %H:%M");
  EXPECT_EQ(ReadWith(berlin, "26.03.2017 02:30"), "20170326023000");
  EXPECT_EQ(ReadWith(berlin, "31.02.2017 02:30"), "none");
}

TEST(TimeParser, ATypedTimeSpansAllThatItNames) {
  const auto last = [](const char* text) {
    return FormatCompactTime(ParseTypedTime(text, "UTC").last);
  };
  EXPECT_EQ(last("2017-04-18 09:28"), "20170418092859");
  EXPECT_EQ(last("2017-04-18"), "20170418235959");
  EXPECT_EQ(last("201702"), "20170228235959");
  EXPECT_THAT([] { ParseTypedTime("18/4/2017", "UTC"); }, Fails(ErrorKind::kInvalid, "year first"));
}

TEST(FieldSplitter, TheTerminatorIsNoField) {
  EXPECT_THAT(SplitWith({.terminator = "$"}, "a||$5|$"), ElementsAre("a", "", "$5"));
  EXPECT_THAT(SplitWith({.delimiter = "||"}, "a|b|||c||"), ElementsAre("a|b", "|c", ""));
}

TEST(FieldSplitter, RecoversFromBadQuoting) {
  FieldSplitter splitter({.delimiter = ",", .quote = "\""});
  EXPECT_TRUE(splitter.Split(R"(a,"b)").empty());
  EXPECT_EQ(splitter.quoting(), FieldSplitter::Quoting::kUnclosed);
  EXPECT_TRUE(splitter.Split(R"(a,"b"c,d)").empty());
  EXPECT_EQ(splitter.quoting(), FieldSplitter::Quoting::kStray);
  EXPECT_EQ(splitter.Split(R"(,"b",)").size(), 3);
}

TEST(FieldSplitter, ReturnsWhatAWriterJoined) {
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    const bool quoted = round % 2 == 0;
    const std::string_view alphabet = quoted ? "ab,\" " : "ab\" ";
    std::vector<std::string> fields(1 + random() % 12);
    std::string record;
    for (std::string& field : fields) {
      std::string written;
      for (size_t left = random() % 20; left > 0; --left) {
        field += alphabet[random() % alphabet.size()];
        written.append(quoted && field.back() == '"' ? 2 : 1, field.back());
      }
      record += &field == fields.data() ? "" : ",";
      record += quoted ? '"' + written + '"' : written;
    }
    EXPECT_EQ(SplitWith({.delimiter = ",", .quote = quoted ? "\"" : ""}, record), fields) << record;
  }
}

TEST(Layout, NamesDependOnTypeAndFollowTheHeader) {
  Layout layout{.shape = {.fields = {"who", "when", "fee"}}};
  layout.types["G"].fields = {"", "", "bytes", "fee"};
  EXPECT_EQ(ResolveField({.name = "fee"}, &layout, {}, "V"), 2);
  EXPECT_EQ(ResolveField({.name = "fee"}, &layout, {}, "G"), 3);
  EXPECT_EQ(ResolveField({.name = "bytes"}, &layout, {}, "V"), std::nullopt);
  const Splitting moved{.header = {"When", "WHO", "note"}};
  EXPECT_EQ(ResolveField({1}, &layout, moved, "V"), 1);
  EXPECT_EQ(ResolveField({.name = "fee"}, &layout, moved, "V"), std::nullopt);
  EXPECT_EQ(ResolveField({.name = "note"}, nullptr, moved, "V"), 2);
}

TEST(Layout, TheFirstPatternThatMatchesReadsTheFile) {
  const std::vector<Layout> layouts{{.files = {"pbx/*"}}, {.files = {"calls*.csv"}}};
  EXPECT_EQ(MatchLayout(layouts, "pbx/calls.csv"), layouts.data());
  EXPECT_EQ(MatchLayout(layouts, "april/CALLS1.CSV.gz"), &layouts[1]);
  EXPECT_EQ(MatchLayout(layouts, "calls.txt"), nullptr);
}

}  // namespace
}  // namespace cdrstore
