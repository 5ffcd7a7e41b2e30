#include <random>

#include "base/csv.h"
#include "service/access.h"
#include "service/decimal.h"
#include "service/reading.h"
#include "service/service.h"
#include "tests/support/errors.h"
#include "tests/support/temp_directory.h"

namespace cdrstore {
namespace {

std::string SumOf(std::initializer_list<std::string_view> terms) {
  Decimal sum;
  for (const std::string_view term : terms) EXPECT_TRUE(sum.Add(term)) << term;
  return sum.ToString();
}

TEST(DecimalTest, KeepsSignsAndEveryDigit) {
  EXPECT_EQ(SumOf({}), "0");
  EXPECT_EQ(SumOf({"0.1", "+.20", " 007. "}), "7.30");
  EXPECT_EQ(SumOf({"1", "-1.25"}), "-0.25");
  EXPECT_EQ(SumOf({"-2", "0.75"}), "-1.25");
  EXPECT_EQ(SumOf({"-0.5", "0.5"}), "0.0");
  EXPECT_EQ(SumOf({"999999999999999999999999999.999999999999999999", "0.000000000000000001"}),
            "1000000000000000000000000000.000000000000000000");
}

TEST(DecimalTest, RefusesWhatIsNotANumber) {
  Decimal sum;
  for (const char* text : {"", "-", ".", "1e3", "1,000", "1.2.3", "--1", "1 2", "NaN", "１",
                           "1000000000000000000000000000", "0.0000000000000000001"}) {
    EXPECT_FALSE(sum.Add(text)) << text;
  }
  EXPECT_EQ(sum.ToString(), "0");
}

TEST(DecimalTest, AgreesWithWholeCentsInAnyGrouping) {
  const auto text_of = [](int64_t cents) {
    return fmt::format("{}{}.{:02}", cents < 0 ? "-" : "", std::abs(cents) / 100,
                       std::abs(cents) % 100);
  };
  std::mt19937 random(6);
  Decimal total;
  int64_t expected = 0;
  for (int i = 0; i < 5000; ++i) {
    const int64_t cents = std::uniform_int_distribution(-300, 300)(random);
    Decimal term;
    ASSERT_TRUE(term.Add(text_of(cents)));
    total.Add(term);
    ASSERT_EQ(total.ToString(), text_of(expected += cents));
  }
}

TEST(MaskTest, CountsCharactersAndHidesShortValuesWhole) {
  for (const auto& [value, masked] : {std::pair{"13812345678", "138****5678"},
                                      {"008613812345678", "008****5678"},
                                      {"安徽省合肥市蜀山区长江西路", "安徽省****长江西路"},
                                      {"1381234567", "****"},
                                      {"123        ", "****"},
                                      {"13812345678    ", "138****5678"},
                                      {"           ", ""},
                                      {"", ""}}) {
    std::string out;
    AppendMasked(out, value);
    EXPECT_EQ(out, masked);
  }
}

TEST(CsvTest, OnlyWhatASpreadsheetWouldRunOrSpoilIsMarked) {
  const std::vector<std::string> cells{"=1+1", " @x", "+86138", "-1+2", "-1.5", "0",
                                       "0.5",  "007", "a;=b",   "\"",   "",     "1234567890123456"};
  std::string out;
  AppendCsvRow(out, cells);
  EXPECT_EQ(out,
            "'=1+1,' @x,'+86138,'-1+2,-1.5,0,0.5,'007,\"a;=b\",\"\"\"\",,'1234567890123456\r\n");
}

TEST(NetworkTest, MatchesByPrefixInEitherFamily) {
  const std::vector networks{*Network::Parse("10.64.0.0/10"), *Network::Parse("fd00::/8")};
  for (const char* inside : {"10.64.0.0", "10.127.255.255", "::ffff:10.65.0.1", "fd12::1"}) {
    EXPECT_TRUE(IsInNetworks(inside, networks)) << inside;
  }
  for (const char* outside : {"10.63.255.255", "10.128.0.0", "fe00::1", "::10.65.0.1", ""}) {
    EXPECT_FALSE(IsInNetworks(outside, networks)) << outside;
  }
}

TEST(AccessTest, WithoutClientsOrNetworksOnlyLoopbackMayRead) {
  EXPECT_EQ(Identify({}, Caller::Remote("console", "::1")), nullptr);
  EXPECT_THAT([] { Identify({}, Caller::Remote("console", "192.0.2.1")); },
              Fails(ErrorKind::kForbidden));
}

TEST(AccessTest, ARateAllowsOneSecondsWorthAtOnceAndSavesUpNoMore) {
  RateLimiter limiter;
  const ClientSettings client{.name = "portal", .rate = 10};
  auto now = RateLimiter::Clock::now();
  for (const auto& [pause_ms, allowed] : {std::pair{0, 10}, {250, 2}, {60000, 10}}) {
    now += std::chrono::milliseconds(pause_ms);
    for (int i = 0; i < allowed; ++i) limiter.Take(client, now);
    EXPECT_THAT([&] { limiter.Take(client, now); }, Fails(ErrorKind::kOverLimit));
  }
}

TEST(ReadingTest, OnlyAnExplicitRangeReachesIntoExpiredMonths) {
  const TempDirectory folder;
  Service service(std::make_shared<Config>(ParseConfig("", "test", folder.path())));
  service.store().Commit(nullptr, [](const Ledger&) { return Change{.expire_before = {201704}}; });
  const auto read = [&](const std::string& from, const std::string& to) {
    Reading(service, Caller::Owner("test"), {.subscriber = "10086", .from = from, .to = to})
        .ReadAll([](std::string_view) {});
  };
  read("", "");
  read("20170401000000", "");
  EXPECT_THAT([&] { read("20170331235959", ""); }, Fails(ErrorKind::kExpired, "201704"));
  EXPECT_THAT([&] { read("", "20170331235959"); }, Fails(ErrorKind::kExpired, "201704"));
}

}  // namespace
}  // namespace cdrstore
