cdrstore_library(record PUBLIC cdrstore_base PACKAGES libxxhash)
