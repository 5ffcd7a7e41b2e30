#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"
#include "config/storage_settings.h"
#include "storage/pack/scratch.h"

// The general-purpose stage, for what the model leaves as text.
namespace cdrstore::pack {

// Appends a block that names its own codec and size. Text that does not shrink is kept as it is.
void AppendCompressed(std::string& out, std::string_view text, PackCodec codec);

// Reads one block into `scratch`. Throws kDamaged if it is bad, or longer than `limit`.
std::string_view ReadCompressed(ByteReader& in, size_t limit, Scratch& scratch);

}  // namespace cdrstore::pack
