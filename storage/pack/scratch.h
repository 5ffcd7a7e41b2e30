#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string_view>

namespace cdrstore::pack {

// A buffer that is neither cleared nor kept when it grows. It is followed by kPadding bytes, so
// that short texts can be compared and copied in whole words.
class Scratch {
 public:
  static constexpr size_t kPadding = 64;

  char* Reserve(size_t size) {
    if (size + kPadding > capacity_) {
      capacity_ = std::max(size + kPadding, 2 * capacity_);
      bytes_ = std::make_unique_for_overwrite<char[]>(capacity_);
    }
    return bytes_.get();
  }

  // A copy of `text`, with at least `room` more bytes after it.
  char* Hold(std::string_view text, size_t room = 0) {
    char* copy = Reserve(text.size() + room);
    text.copy(copy, text.size());
    return copy;
  }

  const char* data() const { return bytes_.get(); }

 private:
  std::unique_ptr<char[]> bytes_;
  size_t capacity_ = 0;
};

// Copies in blocks, and so up to 16 bytes too many. Returns the end of the copy proper.
inline char* CopyPadded(char* out, const char* text, size_t size) {
  std::memmove(out, text, 16);
  for (size_t done = 16; done < size; done += 16) std::memmove(out + done, text + done, 16);
  return out + size;
}

}  // namespace cdrstore::pack
