#pragma once

#include <memory>

#include "storage/pack/codebook.h"
#include "storage/pack/pack_format.h"

namespace cdrstore::pack {

std::unique_ptr<PackEncoder> NewColumnEncoder(const Codebook& book);
std::unique_ptr<PackDecoder> NewColumnDecoder(const Codebook& book);

}  // namespace cdrstore::pack
