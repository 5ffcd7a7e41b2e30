#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "storage/pack/model.h"
#include "storage/pack/training/field_sample.h"

// Each of these recognises one kind of step at the front of a field, or `skip` bytes into it.
namespace cdrstore::pack {

// What an earlier step took from each sample record, for a kCopy step with this `argument`.
struct CopySource {
  uint16_t argument;
  std::vector<std::string_view> texts;
};

std::optional<Step> FindCopy(const FieldSample& field, std::span<const CopySource> sources,
                             size_t skip);
std::optional<Step> FindTimeDigits(const FieldSample& field, size_t skip);
std::optional<Step> FindMoment(const FieldSample& field);
std::optional<Step> FindHex(const FieldSample& field);
// Stops short of digits that another step explains better.
std::optional<Step> FindNumber(const FieldSample& field, std::span<const CopySource> sources);
// Up to a punctuation mark that all have, or else to the end of the field.
Step FindText(const FieldSample& field, char delimiter);

// Whether the field is best taken whole, as one of a few words.
bool IsVocabulary(const FieldSample& field);
bool IsConstant(const FieldSample& field, size_t skip, size_t size);

}  // namespace cdrstore::pack
