#include "protocol/error_codes.h"

#include "base/error.h"
#include "protocol/messages.h"

namespace cdrstore {

std::string_view ErrorCode(const std::exception& error) {
  if (const auto* coded = dynamic_cast<const RequestError*>(&error)) return coded->code();
  const auto* known = dynamic_cast<const Error*>(&error);
  switch (known != nullptr ? known->kind() : ErrorKind::kFailed) {
    case ErrorKind::kInvalid:
      return "E400";
    case ErrorKind::kUnauthenticated:
      return "E401";
    case ErrorKind::kForbidden:
      return "E403";
    case ErrorKind::kUnknownColumn:
      return "E404";
    case ErrorKind::kExpired:
      return "E410";
    case ErrorKind::kOverLimit:
      return "E429";
    case ErrorKind::kUnavailable:
    case ErrorKind::kCancelled:
      return "E503";
    case ErrorKind::kFailed:
    case ErrorKind::kDamaged:
      break;
  }
  return "E500";
}

}  // namespace cdrstore
