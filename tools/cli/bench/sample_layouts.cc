#include "tools/cli/bench/sample_layouts.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/error.h"

namespace cdrstore {
namespace {

struct Padded {
  uint64_t value;
  int width;
};

struct Hex {
  uint64_t value;
};

// Builds one line. Formatting is most of the generator's work, and this is several times as fast
// as a format string.
class SampleLine {
 public:
  template <typename... Parts>
  void Add(const Parts&... parts) {
    (Put(parts), ...);
  }

  std::string_view text() const { return {bytes_.data(), end_}; }

 private:
  void Put(std::string_view text) { end_ = std::copy(text.begin(), text.end(), end_); }
  void Put(uint64_t number) { end_ = std::to_chars(end_, end_ + 20, number).ptr; }
  void Put(Hex number) { end_ = std::to_chars(end_, end_ + 16, number.value, 16).ptr; }
  void Put(Padded number) {
    for (int i = number.width - 1; i >= 0; --i, number.value /= 10) {
      end_[i] = static_cast<char>('0' + number.value % 10);
    }
    end_ += number.width;
  }

  std::array<char, 1024> bytes_;
  char* end_ = bytes_.data();
};

Padded Two(int value) { return {static_cast<uint64_t>(value), 2}; }

Padded DateOf(const CivilTime& time) {
  return {static_cast<uint64_t>(time.year * 10000 + time.month * 100 + time.day), 8};
}

Padded ClockOf(const CivilTime& time) {
  return {static_cast<uint64_t>(time.hour * 10000 + time.minute * 100 + time.second), 6};
}

// Fields 1 to 21, which all types share. Field 20 is the fee.
void AddBossHead(const UsageEvent& event, const CivilTime& time, SampleLine& line) {
  constexpr std::array<std::string_view, 4> kTypes = {"V|V0", "S|S0", "G|G2", "P|P1"};
  constexpr std::array<std::string_view, 4> kServices = {"|VC|||", "|SM|||", "|GP|||", "|PW|||"};
  constexpr std::array<std::string_view, 4> kCollectors = {"LMSC", "LSMC", "LGSN", "LBMP"};
  const auto usage = static_cast<size_t>(event.usage);
  const Customer& customer = event.customer;
  const CivilTime collected = ToCivilTime(event.arrival);
  const uint64_t quarter_hour = collected.hour * 4 + collected.minute / 15;
  line.Add(kTypes[usage], event.outgoing ? "1" : "2", kServices[usage], customer.number, "|",
           DateOf(time), "|", ClockOf(time), "|", customer.area, "|");
  line.Add(kCollectors[usage], DateOf(collected), customer.area, ".", Padded{quarter_hour, 3},
           "|1O", Padded{customer.plan, 2}, "00000000000000|");
  line.Add(Two(time.month), Two(time.day), ClockOf(time), Padded{event.serial, 4},
           event.outgoing ? "|1" : "|2", event.roaming ? "|4" : "|1", "|000000||");
  line.Add(customer.account, "|", customer.account, "|90001", Padded{81003 + customer.plan * 7, 5},
           "|", event.list_fee - event.discount, "|", event.discount, "|");
}

// Field 24 is the duration of a call or a data session, and 27 a session's volume downwards.
void AppendBoss(const UsageEvent& event, std::string& out) {
  const CivilTime time = ToCivilTime(event.time);
  const Customer& customer = event.customer;
  SampleLine line;
  AddBossHead(event, time, line);
  line.Add(customer.imsi, "|");
  switch (event.usage) {
    case Usage::kVoice:
      line.Add(event.peer, "|", event.seconds, "|", Hex{event.cell}, "|", event.visited_area, "|",
               customer.imei, "||", event.list_fee, "|||");
      break;
    case Usage::kMessage:
      line.Add(event.peer, "||13800", customer.area, "500|", event.list_fee, "|");
      break;
    case Usage::kData:
      line.Add(customer.plan % 8 == 0 ? "CMWAP|" : "CMNET|", event.seconds, "|", Hex{event.cell},
               "|", event.kilobytes_up, "|", event.kilobytes_down, "|", customer.imei, "|",
               event.visited_area, "|||||");
      break;
    case Usage::kValueAdded:
      line.Add("1065", Padded{event.peer * 31, 4}, "|||||", Padded{DateOf(time).value / 100, 6},
               "218000000|", event.list_fee, "|", event.list_fee, "|||");
      break;
  }
  line.Add("$\n");
  out += line.text();
}

void AddCsvTime(WallTime when, SampleLine& line) {
  const CivilTime time = ToCivilTime(when);
  line.Add(Padded{static_cast<uint64_t>(time.year), 4}, "-", Two(time.month), "-", Two(time.day),
           " ", Two(time.hour), ":", Two(time.minute), ":", Two(time.second), ",");
}

constexpr std::string_view kCsvHeader =
    "id,caller,callee,caller_id,channel,start,end,seconds,kilobytes,result,service,fee\n";

// What a soft switch writes: quoted text, a random identifier, two times and a decimal fee.
void AppendCsv(const UsageEvent& event, std::string& out) {
  constexpr std::array<std::string_view, 4> kServices = {"voice", "sms", "data", "premium"};
  const Customer& customer = event.customer;
  const uint32_t fee = event.list_fee - event.discount;
  SampleLine line;
  line.Add(Hex{Dice(customer.imsi, event.serial).Next()}, ",", customer.number, ",", event.peer,
           R"(,"""Desk )", customer.account % 10000, ", floor ", customer.plan, R"("" <)",
           customer.number, R"(>",SIP/trunk)", event.visited_area, "-", Hex{event.serial}, ",");
  AddCsvTime(event.time, line);
  AddCsvTime(event.time + event.seconds, line);
  line.Add(event.seconds, ",", event.kilobytes_up + event.kilobytes_down,
           event.seconds > 5 ? ",ANSWERED," : ",NO ANSWER,",
           kServices[static_cast<size_t>(event.usage)], ",", fee / 1000, ".", Padded{fee, 3}, "\n");
  out += line.text();
}

}  // namespace

SampleLayout FindSampleLayout(std::string_view name) {
  if (name == "boss") return {"cdr", "", AppendBoss};
  if (name == "csv") return {"csv", kCsvHeader, AppendCsv};
  throw Error(ErrorKind::kInvalid, "--layout must be boss or csv, not '{}'", name);
}

}  // namespace cdrstore
