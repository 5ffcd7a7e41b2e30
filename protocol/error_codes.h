#pragma once

#include <exception>
#include <string_view>

namespace cdrstore {

// The protocol's code for a failure, such as "E403". One from outside this project is "E500".
std::string_view ErrorCode(const std::exception& error);

}  // namespace cdrstore
