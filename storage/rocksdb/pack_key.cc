#include "storage/rocksdb/pack_key.h"

#include "base/bytes.h"

namespace cdrstore {
namespace {

void AppendBigEndian(std::string& out, uint64_t value, int bytes) {
  while (bytes-- > 0) out += static_cast<char>(value >> (8 * bytes));
}

}  // namespace

std::string RunStartKey(uint64_t run) {
  std::string key;
  AppendOrdered(key, run);
  return key;
}

uint64_t RunOfKey(std::string_view key) { return ByteReader(key).Ordered(); }

std::string SeekKey(uint64_t run, std::string_view subscriber, WallTime time) {
  std::string key = RunStartKey(run);
  key.append(subscriber.rbegin(), subscriber.rend());
  key += '\0';
  AppendBigEndian(key, time - kEarliestTime, 5);
  return key;
}

void AppendKeyTail(std::string& seek_key, uint32_t tie, bool continues) {
  AppendBigEndian(seek_key, tie, 4);
  seek_key += continues ? '\1' : '\0';
}

bool SubscriberContinues(std::string_view key) { return key.back() != '\0'; }

}  // namespace cdrstore
