// The command line and its help.
#include <bloomkit/bloom.h>

#include "conflicts.h"
#include "error.h"
#include "quantities.h"
#include "syntax.h"
#include "text.h"
#include "verbs.h"

namespace bloomkit::cli {
namespace {

constexpr const char *kOverview = R"(
  bloomkit build urls.txt.gz -o urls.bloom
  bloomkit query -v urls.bloom today.txt     the lines that are certainly new
  bloomkit dedupe --csv -f email users.csv
  tail -f access.log | bloomkit dedupe
  bloomkit plan --keys 1e9 --rate 0.001

Keys are lines of up to 16 MiB, or a field of each; blank lines are skipped.
The exit status is 0, 1 if query selects no line, or 2 on an error.
For more, see 'bloomkit VERB --help' and 'man bloomkit'.)";

// An empty value is most likely an unset variable, and must not pass for one left out.
const std::string &NonEmpty(const char *option, const std::string &value) {
  if (value.empty()) throw Error(option, "the value is empty");
  return value;
}

Syntax::Store Into(std::string &text, const char *option) {
  return [&text, option](const std::string &value) { text = NonEmpty(option, value); };
}

Syntax::Store Into(std::vector<std::string> &texts, const char *option) {
  return [&texts, option](const std::string &value) { texts.push_back(NonEmpty(option, value)); };
}

char ParseDelimiter(const std::string &text) {
  if (text == "\\t") return '\t';
  if (text.size() != 1) throw Error("-d", Quoted(text) + " is not one ASCII character, or \\t");
  return text[0];
}

// The options that verbs share. Each call adds some to the present verb, and returns the whole.
class Grammar {
 public:
  Grammar(Syntax &syntax, Options &options, Verb &chosen)
      : syntax_(syntax), options_(options), chosen_(chosen) {}

  Grammar &Define(const char *name, Verb run, const char *help, const char *examples) {
    syntax_.AddVerb(name, help, examples, [&chosen = chosen_, run] { chosen = run; });
    return *this;
  }

  Grammar &File(const char *help) {
    syntax_.AddValue("FILE", "", Into(options_.file, "FILE"), help, Syntax::Need::kRequired);
    return *this;
  }

  Grammar &Files(const char *help) {
    syntax_.AddValues("FILE", "", Into(options_.files, "FILE"), help, Syntax::Need::kRequired);
    return *this;
  }

  Grammar &Output() {
    syntax_.AddValue("-o,--output", "FILE", Into(options_.output, "-o"),
                     "The file to write, or - for standard output", Syntax::Need::kRequired);
    return *this;
  }

  Grammar &State(const char *help) {
    syntax_.AddValue("--state", "FILE", Into(options_.state, "--state"), help);
    return *this;
  }

  // All that says where the keys are, and how they are made.
  Grammar &Input() {
    RecordFormat &format = options_.format;
    syntax_.AddValues("KEYS", "", Into(options_.inputs, "KEYS"),
                      "Lists, which may be compressed; standard input if none, or -");
    syntax_.AddValues("-e,--key", "KEY", Into(options_.given_keys, "-e"),
                      "A key, in place of KEYS; may be repeated");
    syntax_.AddValue("-f,--field", "FIELD", Into(format.field, "-f"),
                     "The key's field: a number, a name or a JSON pointer");
    syntax_.AddValue(
        "-d,--delimiter", "C",
        [&format](const std::string &text) { format.delimiter = ParseDelimiter(text); },
        "What separates fields (default: tab; in CSV, comma)");
    return Flag("--csv", format.csv, "Read CSV, with a header")
        .Flag("--no-header", format.no_header, "With --csv -f NUMBER: the first row has a key too")
        .Flag("--jsonl", format.json, "Read one JSON value a line")
        .Flag("-z,--zero-terminated", format.zero_terminated, "Records end in NUL")
        .Flag("--binary", format.binary, "Take a line's bytes as they are, NULs and CRs too")
        .Flag("-i,--ignore-case", options_.ignore_case, "Fold the keys' case")
        .Type("The keys are text (default), hex, u64 or ipv4")
        .Progress();
  }

  Grammar &Type(const char *help) {
    const auto store = [&form = options_.form](const std::string &name) {
      form = ParseKeyType(name);
    };
    syntax_.AddValue("--type", "TYPE", store, help);
    return *this;
  }

  Grammar &Keys(const char *help) { return Number("--keys", "N", options_.keys, ParseCount, help); }
  Grammar &Rate(const char *help) { return Number("--rate", "P", options_.rate, ParseRate, help); }
  Grammar &Window(const char *help) {
    return Number("--window", "TIME", options_.window, ParseDuration, help);
  }
  Grammar &Memory(const char *help) {
    return Number("--memory", "SIZE", options_.memory, ParseSize, help);
  }

  Grammar &Flag(const char *names, bool &flag, const char *help) {
    syntax_.AddFlag(names, flag, help);
    return *this;
  }

  Grammar &Json() { return Flag("--json", options_.json, "Print one JSON object"); }
  Grammar &Progress() {
    return Flag("--no-progress", options_.no_progress, "Show no progress bar");
  }
  Grammar &Integers() {
    return Flag("--ints", options_.integers, "An exact bitmap of integers up to 4294967295");
  }

 private:
  template <class Value>
  Grammar &Number(const char *name, const char *type, Value &value,
                  Value (*parse)(const std::string &, const std::string &), const char *help) {
    const auto store = [&value, name, parse](const std::string &text) {
      value = parse(name, text);
    };
    syntax_.AddValue(name, type, store, help);
    return *this;
  }

  Syntax &syntax_;
  Options &options_;
  Verb &chosen_;
};

void DefineVerbs(Grammar grammar, Options &options) {
  // clang-format off
  grammar.Define("build", Build, "Make a filter or a bitmap from lists of keys", R"(
  bloomkit build urls.txt more.txt.gz -o urls.bloom
  bloomkit build part1.txt -o part1.bloom --keys 50M --rate 1e-6
  bloomkit build hashes.7z -d : -f 1 --type hex --static -o hashes.bloom
  bloomkit build --ints ids.txt -o ids.bits)")
      .Output()
      .Rate("The false-positive rate (default 0.01)")
      .Keys("A fixed size (default: grow)")
      .Flag("--static", options.is_static, "The smallest filter, which can never be changed")
      .Flag("--cuckoo", options.cuckoo, "Allow remove; a fixed size, by default twice KEYS")
      .Flag("--counting", options.counting, "Likewise, but faster and four times as large")
      .Integers()
      .Flag("--roaring", options.roaring, "With --ints: KEYS are in Roaring's portable format")
      .Input();

  grammar.Define("query", Query, "Print the lines that may be present", R"(
  bloomkit query -v urls.bloom today.txt
  bloomkit query -q urls.bloom -e "$url" && echo probably known

The exit status is 0 if a line was selected, 1 if none was, and 2 on an error.)")
      .File("A filter or a bitmap")
      .Flag("-v,--invert-match", options.invert, "Select the lines that are certainly absent")
      .Flag("-c,--count", options.count, "Print only how many lines are selected")
      .Flag("-q,--quiet", options.quiet, "Print nothing, and stop at the first selected line")
      .Input();

  grammar.Define("add", Add, "Add keys to a file", R"(
  bloomkit add urls.bloom today.txt
  bloomkit add urls.bloom -e https://example.com/)")
      .File("A filter or a bitmap").Input();

  grammar.Define("remove", Remove, "Remove keys that were added", R"(
  bloomkit remove sessions.bloom expired.txt

Removing a key that a filter was never given can lose other keys, so a list
with an absent key in it is refused whole.)")
      .File("A file built with --cuckoo, --counting or --ints").Input();

  grammar.Define("dedupe", Dedupe, "Print each line the first time its key is seen", R"(
  bloomkit dedupe urls.txt >unique.txt
  bloomkit dedupe --csv -f email -i users.csv
  bloomkit dedupe --jsonl -f /user/id events.jsonl.zst
  tail -f access.log | bloomkit dedupe --state seen.bloom
  tail -f error.log | bloomkit dedupe --window 1h)")
      .State("Remember the printed lines from run to run")
      .Window("Forget a printed line after this long, such as 90s, 15m, 1h or 7d")
      .Flag("--repeated", options.repeated, "Print the other lines: those seen before")
      .Rate("The chance of dropping a new line (default 1e-12)")
      .Integers().Input();

  grammar.Define("merge", Merge, "Join several files into one", R"(
  bloomkit merge part1.bloom part2.bloom -o all.bloom)")
      .Files("Bitmaps, or filters built with the same options").Output()
      .Rate("For growing filters: the rate that the result is to keep").Progress();

  grammar.Define("intersect", Intersect, "Keep the integers that all the bitmaps have", R"(
  bloomkit intersect monday.bits tuesday.bits -o both.bits)")
      .Files("Files built with --ints").Output().Progress();

  grammar.Define("subtract", Subtract, "Keep the integers that only the first bitmap has", R"(
  bloomkit subtract all.bits done.bits -o left.bits)")
      .Files("Files built with --ints").Output().Progress();

  grammar.Define("list", List, "Print a bitmap's integers in order", R"(
  bloomkit list ids.bits
  bloomkit list --roaring ids.bits >ids.roaring)")
      .File("A file built with --ints")
      .Flag("--roaring", options.roaring, "Write Roaring's portable format")
      .Type("ipv4, to print addresses from a file that does not say so").Progress();

  grammar.Define("info", Info, "Show a file's kind, size, fill, keys and rate", R"(
  bloomkit info urls.bloom
  bloomkit info --json urls.bloom | jq .present_rate)")
      .File("A filter or a bitmap").Json();

  grammar.Define("plan", Plan, "Work out a filter's size, rate or keys", R"(
  bloomkit plan --keys 1e9 --rate 0.001      the size
  bloomkit plan --keys 1e9 --memory 2GiB     the rate
  bloomkit plan --memory 2GiB --rate 0.001   the keys)")
      .Keys("Distinct keys, such as 1e9 or 20M")
      .Rate("The false-positive rate (default 0.01)")
      .Memory("A budget, such as 2GiB or 500MB")
      .Flag("--static", options.is_static, "For a static filter")
      .Flag("--cuckoo", options.cuckoo, "For a cuckoo filter")
      .Flag("--counting", options.counting, "For a counting filter")
      .Json();
  // clang-format on
}

}  // namespace

Verb ParseArguments(int argc, const char *const *argv, Options &options) {
  Syntax syntax("Bloom filters and exact bitmaps, for lists of lines.",
                std::string("bloomkit ") + BloomVersionString(), kOverview);
  Verb chosen = nullptr;
  DefineVerbs({syntax, options, chosen}, options);
  options.text = syntax.Parse({argv + std::min(argc, 1), argv + argc});
  if (!options.text.empty()) return Print;
  if (chosen == nullptr) syntax.Reject("a verb is needed, such as build, query or dedupe");
  if (const std::string conflict = FindConflict(options); !conflict.empty())
    syntax.Reject(conflict);
  if (options.ignore_case) options.form = KeyForm::kFolded;
  return chosen;
}

}  // namespace bloomkit::cli
