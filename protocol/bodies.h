#pragma once

#include <string>
#include <string_view>

#include "protocol/frame.h"
#include "protocol/messages.h"

// Messages to frames and back. Whatever does not fit throws a RequestError with the code E400.
namespace cdrstore {

struct Credentials {
  std::string_view name;
  std::string_view secret;
};

void AppendRequest(std::string& out, const Request& request);
void AppendAuth(std::string& out, const Credentials& credentials);
void AppendPing(std::string& out);
void AppendDone(std::string& out, std::string_view column, const Done& done);
// A long message is cut between two characters.
void AppendFail(std::string& out, std::string_view column, std::string_view code,
                std::string_view message);

// Reads a QURY or SUMM. When it throws, `request` holds what could be read, for the audit trail.
void ReadRequest(const Frame& frame, Request& request);
Credentials ReadAuth(const Frame& frame);
void ReadPing(const Frame& frame);
Done ReadDone(const Frame& frame);
RequestError ReadFail(const Frame& frame);

}  // namespace cdrstore
