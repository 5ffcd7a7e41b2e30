#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "storage/pack/pack_format.h"

// Seeded rows, for the tests and the fuzzers of packs.
namespace cdrstore {

inline constexpr WallTime kApril2017 = 1491004800;

class SampleRows {
 public:
  explicit SampleRows(uint64_t seed) : random_(seed) {}

  uint64_t Below(uint64_t bound) { return random_() % bound; }
  std::string_view OneOf(std::initializer_list<std::string_view> choices) {
    return choices.begin()[Below(choices.size())];
  }

  void Add(const Row& row) { rows_.push_back(owned_.emplace_back(row).row()); }

  std::vector<Row> Sorted() const {
    std::vector<Row> rows = rows_;
    std::sort(rows.begin(), rows.end(), [](const Row& left, const Row& right) {
      return std::is_lt(CompareRows(left, right));
    });
    return rows;
  }

  // Two types of pipe-delimited record, with about 6 bytes of chance in each.
  void AddBilling(size_t count, size_t subscribers) {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t who = Below(subscribers);
      const std::string subscriber = std::to_string(13800000000 + who * 37);
      const WallTime time = kApril2017 + static_cast<WallTime>(Below(30 * kSecondsPerDay));
      const LoadId load = 1 + (time - kApril2017) / 20000;
      const std::string stamp = FormatCompactTime(time);
      const bool call = Below(3) > 0;
      const uint64_t seconds = call ? 1 + Below(300) : 0;
      std::string text = fmt::format(
          "{0}|||{1}|{2}|{3}|FILE{2}.{4:03}|{5}{3}00|{6}|{6}|{7}|{7}|0|", call ? "V" : "S",
          subscriber, stamp.substr(0, 8), stamp.substr(8), load, stamp.substr(4, 4),
          5510000000000 + who * who * 7919, call ? (seconds + 59) / 60 * 15 : 10);
      if (call) text += fmt::format("{}|{}|", seconds, 15000000000 + (who * 8 + Below(8)) * 104729);
      Add({subscriber, time, call ? "V" : "S", text + "$", load});
    }
  }

  // What a PBX writes: quotes, commas inside them, three times, decimals, ids and Chinese text.
  void AddPbx(size_t count, size_t subscribers) {
    for (size_t i = 0; i < count; ++i) {
      const uint64_t who = Below(subscribers);
      const std::string subscriber = std::to_string(1000 + who);
      const WallTime time = kApril2017 + static_cast<WallTime>(Below(30 * kSecondsPerDay));
      const bool answered = Below(4) > 0;
      const auto ringing = static_cast<WallTime>(1 + Below(20));
      const auto talking = static_cast<WallTime>(answered ? Below(600) : 0);
      const std::string_view name = who % 2 ? "张三" : "Müller, Jo";
      const std::string text = fmt::format(
          R"("","{0}","{1}","from-internal","""{2}"" <{0}>","SIP/{0}-{3:08x}","Dial",)"
          R"("SIP/trunk/{1},30,tT","{4}",{5},"{6}",{7},{8},"{9}","{10}.{11}",{12}.{13:02},"{14}")",
          subscriber, fmt::format("{}{}", OneOf({"0551", "00", "1"}), 2000 + who * 5 + Below(5)),
          name, (time - kApril2017) / 7, FormatTime(time),
          answered ? '"' + FormatTime(time + ringing) + '"' : "",
          FormatTime(time + ringing + talking), ringing + talking, talking,
          answered ? "ANSWERED" : OneOf({"NO ANSWER", "BUSY"}), time - 28800, Below(100),
          talking / 60 * 35 / 100, talking / 60 * 35 % 100, OneOf({"本地", "长途", "国际漫游"}));
      Add({subscriber, time, "", text, static_cast<LoadId>(1 + (time - kApril2017) / 86400)});
    }
  }

  // Text that is nearly a number, a time or a word.
  std::string Awkward() {
    switch (Below(6)) {
      case 0:
        return std::string(OneOf({"",
                                  "0",
                                  "00",
                                  "-0",
                                  "-",
                                  "+1",
                                  "-1",
                                  "007",
                                  "0.0",
                                  "-0.00",
                                  "-0.35",
                                  ".5",
                                  "1.",
                                  "1e9",
                                  "999999999999999999",
                                  "-999999999999999999",
                                  "9223372036854775808",
                                  "00000000000",
                                  "-9223372036854775808",
                                  "18446744073709551616",
                                  "0000-01-01 00:00:00",
                                  "240000",
                                  "9999-12-31 23:59:59",
                                  "2017-02-30 00:00:00",
                                  "DEADbeef",
                                  "|",
                                  ",",
                                  "\"",
                                  " "}));
      case 1:
        return Drawn("0123456789", Below(30));
      case 2:
        return Drawn("0123456789abcdefABCDEF-.:", Below(20));
      case 3:
        return Drawn("ab \"", Below(100));
      default:
        std::string bytes(Below(12), '\0');
        for (char& byte : bytes) byte = static_cast<char>(Below(256));
        return bytes;
    }
  }

  // Copies of `rows`, one in `odds` of them with parts of its text or its key replaced.
  void AddMutants(std::span<const Row> rows, uint64_t odds) {
    for (Row row : rows) {
      std::string text(row.text);
      for (uint64_t left = Below(odds) == 0 ? 1 + Below(3) : 0; left > 0; --left) {
        size_t at = Below(text.size() + 1);
        if (Below(2) == 0) at = at == 0 ? 0 : text.find_last_of("|,", at - 1) + 1;
        const size_t field_rest = text.find_first_of("|,", at) - at;
        text.replace(at, Below(2) == 0 ? field_rest : Below(2), Awkward());
      }
      row.text = text;
      if (Below(8 * odds) == 0) row.subscriber = OneOf({"0", "007", "a|b", "a,b", "+4930"});
      if (Below(8 * odds) == 0) row.time = AnyTime();
      if (Below(8 * odds) == 0) row.load = random_();
      Add(row);
    }
  }

  // Records of a layout that is itself made up.
  void AddRandomLayout(size_t count) {
    const std::string_view delimiter = OneOf({"|", ",", "\t", ";", " ", "\x01", "||", "/"});
    std::vector<std::pair<uint64_t, std::string>> parts(1 + Below(40));
    for (auto& [kind, constant] : parts) {
      kind = Below(12);
      constant = Below(4) > 0 ? std::string(delimiter) : Awkward();
    }
    const uint64_t subscribers = 1 + Below(50);
    const bool any_time = Below(3) == 0;
    for (size_t i = 0; i < count; ++i) {
      const std::string subscriber = std::to_string(95 + Below(subscribers));
      const WallTime time =
          any_time ? AnyTime() : kApril2017 + static_cast<WallTime>(Below(999999));
      std::string text;
      std::string part;
      for (const auto& [kind, constant] : parts) {
        if (kind > 0) part = Part(kind, subscriber, time);
        text += part + constant;
      }
      Add({subscriber, time, OneOf({"", "x"}), text, 1 + Below(3)});
    }
  }

 private:
  WallTime AnyTime() {
    if (Below(4) == 0) return Below(2) == 0 ? kEarliestTime : kLatestTime;
    return kEarliestTime + static_cast<WallTime>(Below(kLatestTime - kEarliestTime));
  }

  std::string Drawn(std::string_view alphabet, size_t size) {
    std::string text;
    while (text.size() < size) text += alphabet[Below(alphabet.size())];
    return text;
  }

  std::string Part(uint64_t kind, const std::string& subscriber, WallTime time) {
    const WallTime later = std::min(kLatestTime, time + static_cast<WallTime>(Below(900)));
    switch (kind) {
      case 1:
        return subscriber;
      case 2:
        return FormatCompactTime(time);
      case 3:
        return Below(5) == 0 ? "" : FormatTime(later);
      case 4:
        return FormatCompactTime(later).substr(8);
      case 5:
        return std::to_string(static_cast<int64_t>(random_()) >> (5 + Below(59)));
      case 6:
        return fmt::format("{:.3f}", (static_cast<double>(Below(9000)) - 2000) / 1000);
      case 7:
        return Drawn("0123456789", 21);
      case 8:
        return Drawn("0001", Below(12));
      case 9:
        return Drawn("0123456789ABCDEF", 16);
      case 10:
        return std::string(OneOf({"", "yes", "no", "a word that is longer than most other words"}));
      default:
        return Awkward();
    }
  }

  std::mt19937_64 random_;
  std::deque<OwnedRow> owned_;
  std::vector<Row> rows_;
};

inline std::vector<std::string> EncodePacks(const PackFormat& format, std::span<const Row> rows) {
  const auto encoder = format.NewEncoder();
  std::vector<std::string> packs;
  for (size_t i = 0; i < rows.size(); ++i) {
    encoder->Add(rows[i]);
    if (i + 1 == rows.size() || encoder->ShouldEndBefore(rows[i + 1])) {
      packs.emplace_back(encoder->Finish());
    }
  }
  return packs;
}

}  // namespace cdrstore
