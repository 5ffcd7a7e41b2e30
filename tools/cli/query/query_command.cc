#include <algorithm>

#include "base/progress.h"
#include "base/utf8.h"
#include "service/reading.h"
#include "service/service.h"
#include "service/totals.h"
#include "tools/cli/query/field_printer.h"
#include "tools/cli/query/query_commands.h"
#include "tools/cli/query/remote_fields.h"
#include "tools/cli/query/request_options.h"

namespace cdrstore {
namespace {

// Prints an answer, wherever it comes from.
class AnswerPrinter {
 public:
  AnswerPrinter(Invocation& invocation, Wanted wanted) : invocation_(invocation), wanted_(wanted) {
    const FieldFormat format = ReadFieldFormat(invocation);
    if (format != FieldFormat::kRaw) fields_ = FieldPrinter::Make(format, invocation.out);
  }

  // `split` gives a record's fields, and `source` is empty without --source.
  template <typename Split>
  void Add(std::string_view line, Split split, const std::string& source = "") {
    Progress{invocation_.stop}.ThrowIfStopped();
    std::vector<NamedField> fields;
    if (wanted_ == Wanted::kTotals) fields = TotalsFields(line);
    if (!fields_) {
      if (!source.empty()) invocation_.out.Write(source + '\t');
      return PrintRawLine(invocation_.out, line);
    }
    if (wanted_ == Wanted::kRecords) fields = split();
    if (!source.empty()) fields.insert(fields.begin(), {"source_file", source});
    fields_->Add(std::move(fields));
  }

  void Finish(const Done& done) {
    if (fields_) fields_->Finish();
    invocation_.out.Flush();
    Output& err = invocation_.err;
    if (done.lines == 0 && invocation_.out.is_terminal()) err.Write("No records.\n");
    if (!done.cursor.empty()) err.Print("More records follow: add --cursor {}\n", done.cursor);
    if (partial_sums_) {
      err.Write(
          "Some records are in a count but not in a sum: see not_a_number and unknown_layout.\n");
    }
  }

 private:
  std::vector<NamedField> TotalsFields(std::string_view line) {
    const TotalsLine totals = ParseTotalsLine(line);
    std::vector<NamedField> fields{{"type", totals.type}, {"count", totals.count}};
    for (const auto& [name, value] : totals.values) {
      partial_sums_ |= name.ends_with(".not_a_number") || name == "unknown_layout";
      fields.push_back({name, value});
    }
    return fields;
  }

  Invocation& invocation_;
  const Wanted wanted_;
  std::unique_ptr<FieldPrinter> fields_;
  bool partial_sums_ = false;
};

// Names the files that brought a record, as ID:NAME,ID:NAME.
class SourceNames {
 public:
  explicit SourceNames(Store& store) : store_(store) {}

  std::string Of(std::span<const LoadId> loads) {
    std::string text;
    for (const LoadId load : loads) {
      std::string& name = names_[load];
      if (name.empty()) {
        const auto entry = store_.ReadLedger().Find(load);
        name = fmt::format("{}:{}", load, entry ? Legible(entry->name) : "");
      }
      text.append(text.empty() ? "" : ",").append(name);
    }
    return text;
  }

 private:
  Store& store_;
  std::map<LoadId, std::string> names_;
};

Done AskStore(Invocation& invocation, const Request& request, AnswerPrinter& printer) {
  const bool with_source = invocation.arguments.Has("--source");
  SourceNames sources(invocation.service->store());
  Reading reading(*invocation.service, Caller::Owner(invocation.user), request);
  return reading.ReadAll([&](std::string_view line) {
    printer.Add(
        line, [&] { return reading.Fields(); }, with_source ? sources.Of(reading.loads()) : "");
  });
}

Done AskServer(Invocation& invocation, Request request, AnswerPrinter& printer) {
  if (request.operator_name.empty()) request.operator_name = invocation.user.substr(0, 24);
  RemoteFields fields(*invocation.config, request);
  try {
    return Client(ReadClientOptions(invocation)).Ask(request, [&](std::string_view line) {
      printer.Add(line, [&] { return fields.Of(line); });
    });
  } catch (const RequestError& error) {
    throw Error(error.code() == "E400" ? ErrorKind::kInvalid : ErrorKind::kFailed, "{}{}{}",
                Legible(error.code()), error.code().empty() ? "" : ": ", Legible(error.what()));
  }
}

void CheckQueryOptions(const Arguments& arguments) {
  for (const Option& option : ServerOptions()) {
    if (arguments.Has(option.name) && !arguments.Has("--server")) {
      throw Error(ErrorKind::kInvalid, "{} needs --server", option.name);
    }
  }
  const auto exclude = [&](const std::string& one, const std::string& other) {
    if (arguments.Has(one) && arguments.Has(other)) {
      throw Error(ErrorKind::kInvalid, "{} does not go with {}", one, other);
    }
  };
  exclude("--source", "--server");
  for (const char* option : {"--source", "--limit", "--cursor"}) exclude(option, "--totals");
}

ExitCode RunQuery(Invocation& invocation) {
  CheckQueryOptions(invocation.arguments);
  Request request = ReadRequestOptions(invocation);
  request.subscriber = invocation.arguments.Text("NUMBER");
  request.cursor = invocation.arguments.Text("--cursor");
  AnswerPrinter printer(invocation, request.wanted);
  printer.Finish(invocation.arguments.Has("--server") ? AskServer(invocation, request, printer)
                                                      : AskStore(invocation, request, printer));
  return ExitCode::kDone;
}

}  // namespace

Command QueryCommand() {
  std::vector<Option> options{{"NUMBER", "", "The subscriber", true}};
  std::ranges::copy(RequestOptions(), std::back_inserter(options));
  options.push_back({"--cursor", "CURSOR", "Go on where the same query with --limit stopped"});
  options.push_back(FieldFormatOption());
  options.push_back({"--source", "", "Show which files brought each record"});
  std::ranges::copy(ServerOptions(), std::back_inserter(options));
  return {.name = "query",
          .summary = "Print a subscriber's records or totals",
          .options = std::move(options),
          .run = RunQuery,
          .needs_store = [](const Arguments& arguments) { return !arguments.Has("--server"); }};
}

}  // namespace cdrstore
