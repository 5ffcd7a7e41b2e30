#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace cdrstore {

// An open file descriptor. Every failure throws an Error that names the path.
class File {
 public:
  // `flags` are those of open(2). A file that this creates is private to its owner.
  File(const std::filesystem::path& path, int flags);
  // Takes over `descriptor`; `name` is for messages.
  static File Adopt(int descriptor, std::string name);

  File() = default;
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Fills `buffer` unless the file ends first, and returns the bytes read.
  size_t Read(std::span<char> buffer) const;
  void Write(std::string_view bytes) const;
  void Sync() const;
  uint64_t Size() const;

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  const std::string& name() const { return name_; }

 private:
  int descriptor_ = -1;
  std::string name_;
};

std::string ReadFile(const std::filesystem::path& path);

// After a crash the path holds either its old content or all of `bytes`.
void WriteFileDurably(const std::filesystem::path& path, std::string_view bytes);

// Makes the names in a folder survive a power cut.
void SyncDirectory(const std::filesystem::path& path);

// Creates the missing folders of `path`, durably and private to their owner.
void MakeDirectories(const std::filesystem::path& path);

}  // namespace cdrstore
