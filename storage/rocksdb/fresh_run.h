#pragma once

#include "storage/rocksdb/run_writer.h"

namespace cdrstore {

// Writes newly loaded rows in the format that is quickest for their number. A few go into Snappy
// whole. Many repay the training of a model: split by field first, they cost no more CPU and a
// sixth of the writing.
void WriteFreshRun(RunWriter& writer, RowCursor& rows, RunDraft& run);

}  // namespace cdrstore
