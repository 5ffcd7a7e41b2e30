cdrstore_library(record PUBLIC cdrstore_base PRIVATE cctz csv PACKAGES libxxhash)
