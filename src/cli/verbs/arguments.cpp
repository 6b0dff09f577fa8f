// The command line and its help. The only file that includes CLI11, which is slow to compile.
#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "records/key_parser.h"
#include "records/output.h"
#include "sets/label.h"
#include "system/progress.h"
#include "system/text.h"
#include "verbs/quantities.h"
#include "verbs/verbs.h"

namespace bloomkit::cli {
namespace {

using CLI::App;
using Store = std::function<void(const std::string &value)>;

// CLI11 would split "[::1]" as a list, and give "--key=" the next argument. It takes both as they
// are with a NUL after them, which AddValue removes.
void ProtectValue(std::string &argument) {
  if (argument.ends_with(']') || argument.ends_with('=')) argument += '\0';
}

CLI::Option *AddValue(App &app, const std::string &names, const char *type, const char *help,
                      const Store &store) {
  const auto take = [names, store](const std::string &text) {
    const std::string value = text.substr(0, text.find('\0'));
    // It is most likely an unset variable, and must not pass for an option that was left out.
    if (value.empty()) throw Error(names, "the value is empty");
    store(value);
  };
  return app.add_option(names)->description(help)->type_name(type)->each(take);
}

Store Into(std::string &text) {
  return [&text](const std::string &value) { text = value; };
}

Store Into(std::vector<std::string> &texts) {
  return [&texts](const std::string &value) { texts.push_back(value); };
}

template <class Number>
CLI::Option *AddNumber(App &app, const char *name, const char *type, const char *help,
                       Number &number, Number (*parse)(const std::string &, const std::string &)) {
  return AddValue(app, name, type, help,
                  [&number, name, parse](const std::string &text) { number = parse(name, text); });
}

CLI::Option *AddOperands(App &app, const char *name, const char *help,
                         std::vector<std::string> &paths) {
  return AddValue(app, name, "", help, Into(paths))->expected(1, -1)->allow_extra_args();
}

// Leaves out of the help what each option needs and excludes, which an error tells when it matters.
struct BriefFormatter : CLI::Formatter {
  std::string make_option_opts(const CLI::Option *option) const override {
    return ' ' + option->get_type_name();
  }
};

// ---- Options that verbs share ----

void AddFile(App &app, Options &options, const char *help) {
  AddValue(app, "FILE", "", help, Into(options.file))->required();
}

void AddOutput(App &app, Options &options) {
  AddValue(app, "-o,--output", "FILE", "Required: the file to write, or - for standard output",
           Into(options.output))
      ->required();
}

CLI::Option *AddRate(App &app, Options &options, const char *help) {
  return AddNumber(app, "--rate", "P", help, options.rate, ParseRate);
}

void AddType(App &app, Options &options, const char *help) {
  AddValue(app, "--type", "TYPE", help, [&options](const std::string &name) {
    options.key_type = KeyTypeNamed(name);
    if (options.key_type == BLOOM_KEYS_UNTYPED) {
      throw Error("--type", Quoted(name) + " is not text, casefold, hex, u64 or ipv4");
    }
  });
}

void AddProgress(App &app) {
  app.add_flag_callback("--no-progress", Progress::Disable, "Show no progress bar");
}

CLI::Option *AddIntegers(App &app, Options &options) {
  return app.add_flag("--ints", options.integers, "An exact bitmap of integers up to 4294967295");
}

void AddKinds(App &app, Options &options) {
  const auto add = [&](uint32_t kind, const char *help) {
    const auto choose = [&options, kind] { options.kind = kind; };
    return app.add_flag_callback(std::string("--") + BloomKindName(kind), choose, help);
  };
  add(BLOOM_KIND_STATIC, "The smallest filter, which can never be changed");
  add(BLOOM_KIND_CUCKOO, "A filter of fixed size that can remove keys")->excludes("--static");
  add(BLOOM_KIND_COUNTING, "As --cuckoo, but faster and four times as large")
      ->excludes("--static", "--cuckoo");
}

// All that says where the keys are, and how they are made.
void AddInput(App &app, Options &options) {
  RecordFormat &format = options.format;
  const auto set_delimiter = [&format](const std::string &text) {
    if ((text.size() != 1 || isascii(text[0]) == 0) && text != "\\t") {
      throw Error("-d", Quoted(text) + " is not one ASCII character, or \\t");
    }
    format.delimiter = text.size() == 1 ? text[0] : '\t';
  };
  AddOperands(app, "KEYS", "Lists, which may be compressed; standard input if none, or -",
              options.inputs);
  AddValue(app, "-e,--key", "KEY", "A key, in place of KEYS; may be repeated",
           Into(options.given_keys))
      ->take_all()
      ->excludes("KEYS");
  AddValue(app, "-f,--field", "FIELD",
           "The key's field: a number, name or JSON pointer; may be repeated", Into(format.fields))
      ->take_all();
  AddValue(app, "-d,--delimiter", "C", "What separates fields (default: tab; in CSV, comma)",
           set_delimiter);
  app.add_flag("-w,--whitespace", format.splits_at_blanks,
               "Runs of spaces and tabs separate fields")
      ->needs("-f")
      ->excludes("-d");
  app.add_flag("-z,--zero-terminated", format.zero_terminated, "Records end in NUL");
  app.add_flag("--binary", format.binary, "Take a line's bytes as they are, NULs and CRs too");
  app.add_flag("--csv", format.csv, "Read CSV, with a header; without -f, a row is the key")
      ->excludes("-e", "-w", "-z", "--binary");
  app.add_flag("--no-header", format.no_header, "CSV's first row has a key too")->needs("--csv");
  app.add_flag("--jsonl", format.json, "Read one JSON value a line")
      ->needs("-f")
      ->excludes("--csv", "-d", "-w");
  app.add_flag("-i,--ignore-case", options.ignore_case, "Take capital and small letters alike");
  AddType(app, options, "What the keys are: text (default), casefold, hex, u64 or ipv4");
  AddValue(app, "--bad-records", "FILE", "Append records with no readable key here, and go on",
           Into(format.bad_records));
  AddProgress(app);
}

// ---- Each verb's options ----

void DefineBuild(App &app, Options &options) {
  AddOutput(app, options);
  AddRate(app, options, "The share of other keys that test present (default 0.01)");
  AddKinds(app, options);
  AddNumber(app, "--keys", "N", "Fix the size at this many distinct keys", options.keys, ParseCount)
      ->excludes("--static");
  AddIntegers(app, options)->excludes("--rate", "--keys", "--static", "--cuckoo", "--counting");
  AddInput(app, options);
  app.add_flag("--roaring", options.roaring, "KEYS are in Roaring's portable format")
      ->needs("--ints")
      ->excludes("-e", "-f", "--csv", "--bad-records");
}

void DefineQuery(App &app, Options &options) {
  AddFile(app, options, "A filter or a bitmap");
  app.add_flag("-v,--invert-match", options.invert, "Select the lines that are certainly absent");
  app.add_flag("-c,--count", options.count, "Print only how many lines are selected");
  app.add_flag("-q,--quiet", options.quiet, "Print nothing, and stop at the first selected line");
  AddInput(app, options);
}

void DefineUpdate(App &app, Options &options) {
  AddFile(app, options, "The filter or bitmap to change");
  AddInput(app, options);
}

void DefineDedupe(App &app, Options &options) {
  AddValue(app, "--state", "FILE", "Remember the printed lines from run to run",
           Into(options.state));
  AddNumber(app, "--window", "TIME", "Forget a printed line after this long, such as 90s or 1h",
            options.window, ParseDuration);
  app.add_flag("--repeated", options.repeated, "Print the other lines: those seen before");
  app.add_flag("--empty-is-key", options.empty_is_key,
               "Print only the first record whose key is empty");
  AddRate(app, options, "The chance of dropping a new line (default 1e-12)");
  AddIntegers(app, options)->excludes("--rate");
  AddInput(app, options);
}

void DefineMerge(App &app, Options &options) {
  AddOperands(app, "FILE", "Bitmaps, or filters built with the same options", options.files)
      ->required();
  AddOutput(app, options);
  AddRate(app, options, "The result's rate, for parts built without --keys");
  AddType(app, options, "The type of the keys in files that record none");
  AddProgress(app);
}

void DefineCombine(App &app, Options &options) {
  AddOperands(app, "FILE", "Files built with --ints", options.files)->expected(2, -1)->required();
  AddOutput(app, options);
  AddType(app, options, "ipv4, if files that record no type hold addresses");
  AddProgress(app);
}

void DefineList(App &app, Options &options) {
  AddFile(app, options, "A file built with --ints");
  app.add_flag("--roaring", options.roaring, "Write Roaring's portable format");
  AddType(app, options, "ipv4, to print integers as addresses");
  AddProgress(app);
}

void DefineInfo(App &app, Options &options) {
  AddFile(app, options, "A filter or a bitmap");
  app.add_flag("--json", options.json, "Print one JSON object");
}

void DefinePlan(App &app, Options &options) {
  AddNumber(app, "--keys", "N", "Distinct keys, such as 1e9 or 20M", options.keys, ParseCount);
  AddRate(app, options, "The share of other keys that test present (default 0.01)");
  AddNumber(app, "--memory", "SIZE", "A budget, such as 2GiB or 500MB", options.memory, ParseSize);
  AddKinds(app, options);
  app.add_flag("--json", options.json, "Print one JSON object");
}

struct VerbEntry {
  const char *name;
  Verb run;
  void (*define)(App &, Options &);
  const char *summary;
  const char *examples;
};

constexpr VerbEntry kVerbs[] = {
    {"build", Build, DefineBuild, "Make a filter or a bitmap from lists of keys", R"(
  bloomkit build urls.txt more.txt.gz -o urls.bloom
  bloomkit build part1.txt -o part1.bloom --keys 50M --rate 1e-6
  bloomkit build hashes.7z -d : -f 1 --type hex --static -o hashes.bloom
  bloomkit build --ints ids.txt -o ids.bits)"},
    {"query", Query, DefineQuery, "Print the lines that may be present", R"(
  bloomkit query -v urls.bloom today.txt
  bloomkit query -q urls.bloom -e "$url" && echo probably known

The exit status is 0 if a line was selected, 1 if none was, and 2 on an error.)"},
    {"add", Add, DefineUpdate, "Add keys to a file", R"(
  bloomkit add urls.bloom today.txt
  bloomkit add urls.bloom -e https://example.com/)"},
    {"remove", Remove, DefineUpdate, "Remove keys that were added", R"(
  bloomkit remove sessions.bloom expired.txt

It takes a file built with --cuckoo, --counting or --ints. Removing a key that
a filter was never given can lose others, so such a list is refused whole.)"},
    {"dedupe", Dedupe, DefineDedupe, "Print each line the first time its key is seen", R"(
  bloomkit dedupe urls.txt >unique.txt
  bloomkit dedupe --csv -f email -i users.csv
  bloomkit dedupe --csv -f user -f day visits.csv
  bloomkit dedupe --jsonl -f /user/id events.jsonl.zst --bad-records bad.jsonl
  tail -f access.log | bloomkit dedupe --state seen.bloom
  tail -f error.log | bloomkit dedupe --window 1h)"},
    {"merge", Merge, DefineMerge, "Join several files into one", R"(
  bloomkit merge part1.bloom part2.bloom -o all.bloom
  bloomkit merge old.bloom --type text -o typed.bloom

Build every part with --keys for the total. If that is unknown, give each of n
parts 1/n of the rate, feed it from a pipe, and merge with --rate.)"},
    {"intersect", Intersect, DefineCombine, "Keep the integers that all the bitmaps have", R"(
  bloomkit intersect monday.bits tuesday.bits -o both.bits)"},
    {"subtract", Subtract, DefineCombine, "Keep the integers that only the first bitmap has", R"(
  bloomkit subtract all.bits done.bits -o left.bits)"},
    {"list", List, DefineList, "Print a bitmap's integers in order", R"(
  bloomkit list ids.bits
  bloomkit list --roaring ids.bits >ids.roaring)"},
    {"info", Info, DefineInfo, "Show a file's kind, size, fill, keys and rate", R"(
  bloomkit info urls.bloom
  bloomkit info --json urls.bloom | jq .present_rate)"},
    {"plan", Plan, DefinePlan, "Work out a filter's size, rate or keys", R"(
  bloomkit plan --keys 1e9 --rate 0.001      the size
  bloomkit plan --keys 1e9 --memory 2GiB     the rate
  bloomkit plan --memory 2GiB --rate 0.001   the keys)"},
};

void DefineOverview(App &app, Options & /*options*/) {
  app.set_version_flag("--version", std::string("bloomkit ") + BloomVersionString());
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  for (const VerbEntry &verb : kVerbs) app.add_subcommand(verb.name, verb.summary)->group("Verbs");
}

constexpr VerbEntry kOverview{"", nullptr, DefineOverview,
                              "Bloom filters and exact bitmaps, for lists, CSV and JSON Lines.", R"(
  bloomkit build urls.txt.gz -o urls.bloom
  bloomkit query -v urls.bloom today.txt     the lines that are certainly new
  bloomkit dedupe --csv -f email users.csv
  tail -f access.log | bloomkit dedupe
  bloomkit plan --keys 1e9 --rate 0.001

A key is a line, or a field of one. A filter never misses a key that it was
given, but mistakes a small share of others for them: that share is its rate.
The exit status is 0 on success, 1 if query selects no line, or 2 on an error.
For more, see 'bloomkit VERB --help' and 'man bloomkit'.)"};

// ---- What depends on the options' values, which CLI11's `needs` and `excludes` cannot say ----

void Require(bool holds, const char *otherwise) {
  if (!holds) throw CLI::ValidationError(otherwise);
}

void CheckFormat(const RecordFormat &format) {
  Require(!format.fields.empty() || format.csv || !format.delimiter,
          "-d needs -f, to say which field is the key");
  Require(format.delimiter != format.terminator(), "the delimiter cannot be a line feed");
  Require(!format.csv || format.delimiter != '"', "CSV's delimiter cannot be its quote");
  if (format.json || (format.csv && !format.no_header)) return;
  for (const std::string &field : format.fields) {
    Require(ParseInteger<size_t>(field) > size_t{0},
            "-f takes one number, from 1, and may be repeated; a name needs --csv with a header, "
            "or --jsonl");
  }
}

void CheckValues(const Options &options) {
  const auto dashes = [](const auto &paths) { return std::count(paths.begin(), paths.end(), "-"); };
  Require(options.file != "-" && options.state != "-" && options.format.bad_records != "-" &&
              dashes(options.files) == 0,
          "only KEYS and -o take -; a filter can be read from /dev/stdin");
  Require(dashes(options.inputs) <= 1, "standard input can be read only once");
  for (const std::string &key : options.given_keys) {
    Require(key.find(options.format.terminator()) == key.npos,
            "a key that holds a line feed needs -z; for several keys, repeat -e");
  }
  Require(!options.ignore_case || !IsParsed(options.key_type),
          "-i is only for text, so it takes no --type");
  Require(!options.integers || options.window == 0,
          "a bitmap cannot forget; for --window on integers, use --type u64");
  CheckFormat(options.format);
}

}  // namespace

// Each verb is parsed as a program of its own. In a subcommand, CLI11 would take the operands
// "++" and "--" for the verb's end.
Verb ParseArguments(std::vector<std::string> arguments, Options &options) {
  const VerbEntry *verb = &kOverview;
  std::string name = "bloomkit";
  if (!arguments.empty() && !arguments[0].starts_with('-')) {
    verb = std::find_if(std::begin(kVerbs), std::end(kVerbs),
                        [&](const VerbEntry &entry) { return entry.name == arguments[0]; });
    if (verb == std::end(kVerbs)) {
      throw Error(Quoted(arguments[0]) + " is not a verb; see 'bloomkit --help'");
    }
    name += ' ' + arguments[0];
    arguments.erase(arguments.begin());
  }
  std::for_each(arguments.begin(), arguments.end(), ProtectValue);
  std::reverse(arguments.begin(), arguments.end());  // as App::parse takes them

  App app(verb->summary, name);
  app.formatter(std::make_shared<BriefFormatter>());
  verb->define(app, options);
  try {
    app.parse(arguments);
    Require(verb->run != nullptr, "a verb must come first, such as build, query or dedupe");
    CheckValues(options);
    if (options.ignore_case) options.key_type = BLOOM_KEYS_CASEFOLD;
    return verb->run;
  } catch (const CLI::CallForVersion &version) {
    Print(std::string(version.what()) + '\n');
  } catch (const CLI::Success &) {
    // Not CLI11's footer, whose lines it runs together from version 2.5 on.
    Print(app.help() + "Examples:" + verb->examples + '\n');
  } catch (const CLI::ParseError &error) {
    throw Error(std::string(error.what()) + "; see '" + name + " --help'");
  }
  return nullptr;
}

}  // namespace bloomkit::cli
