#pragma once

#include <filesystem>
#include <memory>
#include <string_view>

namespace cdrstore {

enum class Compression { kZstd, kGzip };

// A new file of one compressed stream that ends in a checksum, so that a reader notices both a
// changed byte and a missing end.
class CompressedFile {
 public:
  static std::unique_ptr<CompressedFile> Create(const std::filesystem::path& path,
                                                Compression compression);
  virtual ~CompressedFile() = default;

  virtual void Write(std::string_view bytes) = 0;
  // Ends the stream and makes the file durable.
  virtual void Finish() = 0;
};

}  // namespace cdrstore
