#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace cdrstore {

Error SystemError(std::string_view action, std::string_view subject) {
  const int code = errno;
  const bool passing = code == ENOSPC || code == EDQUOT || code == EMFILE || code == ENFILE;
  return {passing ? ErrorKind::kUnavailable : ErrorKind::kFailed, "{} {}: {}", action, subject,
          std::generic_category().message(code)};
}

}  // namespace cdrstore
