#include "tests/support/temp_directory.h"

#include <cstdlib>
#include <string>

#include "base/error.h"

namespace cdrstore {

TempDirectory::TempDirectory() {
  std::string pattern = std::filesystem::temp_directory_path() / "cdrstore-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw SystemError("cannot create", pattern);
  path_ = pattern;
}

TempDirectory::~TempDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cdrstore
