#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "config/storage_settings.h"
#include "record/row.h"

// A pack is a bounded run of consecutive rows, in CompareRows order, as one value. It may hold
// several subscribers, or part of one. Nothing here knows of an engine or of a layout.
namespace cdrstore {

// Used by one thread at a time, for any number of packs.
class PackEncoder {
 public:
  virtual ~PackEncoder() = default;

  // Whether the pack, which is not empty, should be finished before `next` is added.
  virtual bool ShouldEndBefore(const Row& next) const = 0;
  // Copies the row.
  virtual void Add(const Row& row) = 0;
  // The pack of the rows added since the last call, valid until the next Add.
  virtual std::string_view Finish() = 0;
};

// Used by one thread at a time. Cheap to make: every query makes one for each run that it reads.
class PackDecoder {
 public:
  virtual ~PackDecoder() = default;

  // The rows of `subscriber`, or all if it is empty. They are valid until the next call, and do
  // not point into `pack`. Throws kDamaged on bytes that it cannot read.
  virtual std::span<const Row> Decode(std::string_view pack, std::string_view subscriber) = 0;

  // The same for one subscriber, but it may stop early, as a page seldom needs a whole pack. While
  // has_more(), DecodeMore gives the next rows.
  virtual std::span<const Row> DecodeFirst(std::string_view pack, std::string_view subscriber) {
    return Decode(pack, subscriber);
  }
  virtual bool has_more() const { return false; }
  virtual std::span<const Row> DecodeMore() { return {}; }
};

// Thread-safe, and must outlive its encoders and decoders.
class PackFormat {
 public:
  virtual ~PackFormat() = default;

  virtual std::unique_ptr<PackEncoder> NewEncoder() const = 0;
  virtual std::unique_ptr<PackDecoder> NewDecoder() const = 0;
};

// Whole rows in Snappy, for fresh runs too small to be worth a model.
std::shared_ptr<const PackFormat> FreshPackFormat();

// Learns what packs of rows like `sample` have in common, so that it is stored once for a run
// and not in each pack. The sample is stretches of consecutive rows, and may be empty. The model
// affects size and speed only: any row survives under any model. It is best when the sample shows
// dozens of subscribers and the run's whole period. It is never empty, and holds text of the
// sample.
std::string TrainPackModel(std::span<const Row> sample, PackCodec codec);

// Rows split by field; see docs/pack-format.md. Throws kDamaged on a bad model.
std::shared_ptr<const PackFormat> ColumnPackFormat(std::string_view model);

}  // namespace cdrstore
