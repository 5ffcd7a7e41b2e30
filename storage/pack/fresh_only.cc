#include "storage/pack/pack_format.h"

// Settled runs use the fresh format too, and need no model.
namespace cdrstore {

std::string TrainPackModel(std::span<const Row> /*sample*/, PackCodec /*codec*/) { return ""; }

std::shared_ptr<const PackFormat> ColumnPackFormat(std::string_view /*model*/) {
  return FreshPackFormat();
}

}  // namespace cdrstore
