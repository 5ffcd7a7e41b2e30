// The manual page and the shell completion are made from the commands, so they cannot drift.
#include "tools/cli/operations/operations_commands.h"

namespace cdrstore {
namespace {

constexpr std::string_view kManualStart = R"(.TH CDRSTORE 1 "" cdrstore "User Commands"
.SH NAME
cdrstore \- a store for call-detail records
.SH SYNOPSIS
.B cdrstore
.I command
.RB [ \-\-config
.IR file ]
.RI [ option ...]
.SH DESCRIPTION
.B cdrstore
loads call-detail files from a drop directory into monthly tables,
and answers queries for a subscriber's records over TCP.
Every command works the same whether or not
.B cdrstore serve
is running on the store.
Data goes to standard output, and everything else to standard error.
.SH COMMANDS
)";

constexpr std::string_view kManualEnd = R"(.SH SIGNALS
.B serve
reads its configuration again on SIGHUP, all or nothing.
On SIGTERM or SIGINT it lets the replies under way finish, and exits.
.SH ENVIRONMENT
.TP
.B CDRSTORE_CONFIG
The configuration file, where \-\-config is not given.
.SH FILES
.TP
.I /etc/cdrstore/cdrstore.yaml
The configuration of the packaged service.
.TP
.I /usr/share/doc/cdrstore/
The full manual; operations.md is the runbook.
.SH EXIT STATUS
0 done; 1 failed; 2 wrong usage or configuration; 3 done, but some records or files were rejected.
)";

constexpr std::string_view kCompletionEnd = R"(  esac
  if ((COMP_CWORD == 1)) || [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  fi
}
complete -o default -F _cdrstore cdrstore
)";

// Text that roff takes literally, also at the start of a line.
std::string Roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) {
    escaped += c == '\\' ? "\\e" : c == '-' ? "\\-" : c == '\'' ? "\\(aq" : std::string(1, c);
  }
  return escaped;
}

ExitCode PrintManual(Invocation& invocation) {
  Output& out = invocation.out;
  out.Write(kManualStart);
  for (const Command& command : AllCommands()) {
    out.Print(".SS {}\n{}.\n", Roff(command.name), Roff(command.summary));
    for (const Option& option : command.options) {
      out.Print(".TP\n\\fB{}\\fR \\fI{}\\fR{}\n{}{}\n", Roff(option.name), Roff(option.value),
                option.repeated ? "..." : "", Roff(option.help),
                option.required ? " (required)" : "");
    }
  }
  out.Write(kManualEnd);
  return ExitCode::kDone;
}

ExitCode PrintCompletion(Invocation& invocation) {
  Output& out = invocation.out;
  out.Write("_cdrstore() {\n  local word=${COMP_WORDS[COMP_CWORD]} choices\n");
  out.Write("  case $((COMP_CWORD > 1))${COMP_WORDS[1]} in\n");
  std::string names;
  for (const Command& command : AllCommands()) {
    names += command.name + ' ';
    out.Print("    1{}) choices='", command.name);
    for (const Option& option : command.options) {
      if (option.name.starts_with('-')) out.Print("{} ", option.name);
    }
    out.Write("--config --help' ;;\n");
  }
  out.Print("    *) choices='{}--help --version' ;;\n{}", names, kCompletionEnd);
  return ExitCode::kDone;
}

}  // namespace

Command ManualCommand() {
  return {"manual", "Print the manual page, for `man -l -`", {}, PrintManual, NeedsNoStore};
}

Command CompletionCommand() {
  return {"completion", "Print the completion script for bash", {}, PrintCompletion, NeedsNoStore};
}

}  // namespace cdrstore
