#pragma once

#include "base/progress.h"
#include "ingest/drop/claim.h"
#include "ingest/loader.h"

namespace cdrstore {

// Loads a claim's files and moves each to the archive or, if refused, to the rejects. A file that
// is being written, or has changed since it was read, stays in the claim. `inherited` says that
// the claim was worked on before: then files that are already committed are only moved.
void LoadClaim(Loader& loader, const IngestSettings& settings, Claim& claim, bool inherited,
               const Progress& progress);

}  // namespace cdrstore
