#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

// What requests and replies say. This header is installed, so it needs only the standard library.
namespace cdrstore {

// The column code of the whole record.
inline constexpr std::string_view kWholeRecord = "DC";
inline constexpr uint32_t kMaxLimit = 999'999'999;

enum class Wanted { kRecords, kTotals };  // QURY and SUMM.

struct Request {
  Wanted wanted = Wanted::kRecords;
  std::string column{kWholeRecord};
  std::string subscriber;
  std::string from;  // YYYYMMDDhhmmss, inclusive. Empty: as far back as the caller may see.
  std::string to;
  std::string type;  // Empty: all types.
  bool newest_first = false;
  uint32_t limit = 0;         // 0: all.
  std::string operator_name;  // Who asks and through what, for the audit trail.
  std::string channel;
  std::string cursor;  // Empty on a first page.
};

// The end of a complete reply.
struct Done {
  uint64_t lines = 0;
  std::string cursor;  // Empty when nothing is left.
};

// A FAIL reply, a request that fits no frame (E400), or a connection that broke.
class RequestError : public std::runtime_error {
 public:
  RequestError(std::string_view code, const std::string& message)
      : std::runtime_error(message), code_(code) {}

  // Such as "E403". Empty if the connection broke, timed out or carried nonsense.
  const std::string& code() const { return code_; }

 private:
  std::string code_;
};

}  // namespace cdrstore
