#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "base/file.h"

namespace cdrstore {

// The bytes of a file with any compression undone. The files of a zip follow one another.
class Content {
 public:
  // Tells gzip, zstd and zip by their first bytes.
  static std::unique_ptr<Content> Open(File file);
  static bool IsCompressed(const File& file);

  virtual ~Content() = default;

  // Fills `buffer` unless the content ends first. Throws kFailed if it is cut off or damaged.
  virtual size_t Read(std::span<char> buffer) = 0;

  // The name of a zip's first file.
  virtual std::string InnerName() const { return {}; }
};

}  // namespace cdrstore
