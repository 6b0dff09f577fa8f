// The command line and its help. The only file that includes CLI11, which is slow to compile.
#include <bloomkit/bloom.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "error.h"
#include "quantities.h"
#include "text.h"
#include "verbs.h"

namespace bloomkit::cli {
namespace {

constexpr const char *kOverview = R"(Examples:
  bloomkit build urls.txt -o urls.bloom
  bloomkit query -v urls.bloom today.txt     the lines that are certainly new
  tail -f access.log | bloomkit dedupe
  bloomkit plan --keys 1e9 --rate 0.001

Keys are lines of up to 16 MiB, from a file or standard input; blank ones are
skipped. The exit status is 0, 1 if query selects no line, or 2 on an error.
For more, see 'bloomkit VERB --help' and 'man bloomkit'.)";

// One verb's arguments. Each call adds one, and returns the whole for the next.
class Syntax {
 public:
  Syntax(CLI::App &command, Options &options) : command_(command), options_(options) {}

  Syntax &File(const char *help) { return Required(Path("FILE", options_.file, help)); }

  Syntax &Files(const char *help) {
    return Required(command_.add_option("FILE", options_.files, help)->type_name(""));
  }

  Syntax &Input() {
    Path("KEYS", options_.input, "One key a line; standard input if left out or -");
    return *this;
  }

  Syntax &Output() {
    return Required(
        Path("-o,--output", options_.output, "The file to write, or - for standard output")
            ->type_name("FILE"));
  }

  Syntax &State(const char *help) {
    Path("--state", options_.state, help)->type_name("FILE");
    return *this;
  }

  Syntax &Keys(const char *help) { return Number("--keys", "N", options_.keys, ParseCount, help); }
  Syntax &Rate(const char *help) { return Number("--rate", "P", options_.rate, ParseRate, help); }
  Syntax &Memory(const char *help) {
    return Number("--memory", "SIZE", options_.memory, ParseSize, help);
  }

  Syntax &Flag(const char *names, bool &flag, const char *help) {
    command_.add_flag(names, flag, help);
    return *this;
  }

  Syntax &Json() { return Flag("--json", options_.json, "Print one JSON object"); }
  Syntax &Progress() { return Flag("--no-progress", options_.no_progress, "Show no progress bar"); }
  Syntax &Integers() {
    return Flag("--ints", options_.integers, "An exact bitmap of integers up to 4294967295");
  }

  void Examples(const char *lines) { command_.footer(std::string("Examples:") + lines); }

 private:
  Syntax &Required(CLI::Option *option) {
    option->required();
    return *this;
  }

  // An empty name is most likely an unset variable, and must not pass for one left out.
  CLI::Option *Path(const std::string &names, std::string &path, const char *help) {
    const auto store = [&path, names](const std::string &text) {
      if (text.empty()) throw Error(names, "the file name is empty");
      path = text;
    };
    return command_.add_option_function<std::string>(names, store, help)->type_name("");
  }

  template <class Value>
  Syntax &Number(const std::string &name, const char *type, Value &value,
                 Value (*parse)(const std::string &, const std::string &), const char *help) {
    const auto store = [&value, name, parse](const std::string &text) {
      value = parse(name, text);
    };
    command_.add_option_function<std::string>(name, store, help)->type_name(type);
    return *this;
  }

  CLI::App &command_;
  Options &options_;
};

void DefineVerbs(CLI::App &app, Options &options, Verb &chosen) {
  const auto verb = [&](const char *name, Verb run, const char *help) {
    CLI::App *const command = app.add_subcommand(name, help)->group("Verbs");
    command->callback([&chosen, run] { chosen = run; });
    return Syntax(*command, options);
  };

  // clang-format off
  verb("build", Build, "Make a filter or a bitmap from a list of keys")
      .Input().Output()
      .Rate("The false-positive rate (default 0.01)")
      .Keys("A fixed size, which can be merged (default: grow)")
      .Flag("--counting", options.counting, "Allow remove; a fixed size, by default twice KEYS")
      .Integers().Progress().Examples(R"(
  bloomkit build urls.txt -o urls.bloom
  zcat part1.gz | bloomkit build -o part1.bloom --keys 50M --rate 1e-6
  bloomkit build --ints ids.txt -o ids.bits)");

  verb("query", Query, "Print the lines that may be present")
      .File("A filter or a bitmap").Input()
      .Flag("-v,--invert-match", options.invert, "Select the lines that are certainly absent")
      .Flag("-c,--count", options.count, "Print only how many lines are selected")
      .Progress().Examples(R"(
  bloomkit query -v urls.bloom today.txt
  echo "$url" | bloomkit query urls.bloom >/dev/null && echo probably known

The exit status is 0 if a line was selected, 1 if none was, and 2 on an error.)");

  verb("add", Add, "Add keys to a file")
      .File("A filter or a bitmap").Input().Progress().Examples(R"(
  bloomkit add urls.bloom today.txt)");

  verb("remove", Remove, "Remove keys that were added")
      .File("A file built with --counting or --ints").Input().Progress().Examples(R"(
  bloomkit remove sessions.bloom expired.txt

Removing a key that a filter was never given can lose other keys, so a list
with an absent key in it is refused whole.)");

  verb("dedupe", Dedupe, "Print each line the first time it is seen")
      .Input()
      .State("Remember the printed lines from run to run")
      .Rate("The chance of dropping a new line (default 1e-12)")
      .Integers().Progress().Examples(R"(
  bloomkit dedupe urls.txt >unique.txt
  tail -f access.log | bloomkit dedupe --state seen.bloom
  bloomkit dedupe --ints ids.txt)");

  verb("merge", Merge, "Join several files into one")
      .Files("Bitmaps, or filters of one --keys and --rate").Output().Progress().Examples(R"(
  bloomkit merge part1.bloom part2.bloom -o all.bloom)");

  verb("list", List, "Print a bitmap's integers in order")
      .File("A file built with --ints").Progress().Examples(R"(
  bloomkit list ids.bits)");

  verb("info", Info, "Show a file's kind, size, fill, keys and rate")
      .File("A filter or a bitmap").Json().Examples(R"(
  bloomkit info urls.bloom
  bloomkit info --json urls.bloom | jq .present_rate)");

  verb("plan", Plan, "Work out a filter's size, rate or keys")
      .Keys("Distinct keys, such as 1e9 or 20M")
      .Rate("The false-positive rate (default 0.01)")
      .Memory("A budget, such as 2GiB or 500MB")
      .Flag("--counting", options.counting, "For a counting filter")
      .Json().Examples(R"(
  bloomkit plan --keys 1e9 --rate 0.001      the size
  bloomkit plan --keys 1e9 --memory 2GiB     the rate
  bloomkit plan --memory 2GiB --rate 0.001   the keys)");
  // clang-format on
}

[[noreturn]] void Reject(const CLI::App &app, const std::string &cause) {
  const auto verbs = app.get_subcommands();
  throw Error(cause + "; see 'bloomkit " + (verbs.empty() ? "" : verbs[0]->get_name() + ' ') +
              "--help'");
}

}  // namespace

Verb ParseArguments(int argc, const char *const *argv, Options &options) {
  CLI::App app("Bloom filters and exact bitmaps, for lists of lines.", "bloomkit");
  Verb chosen = nullptr;
  app.set_version_flag("--version", std::string("bloomkit ") + BloomVersionString());
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  DefineVerbs(app, options, chosen);
  app.footer(kOverview);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success &request) {
    std::ostringstream text;
    app.exit(request, text, text);
    options.text = text.str();
    return Print;
  } catch (const CLI::ParseError &error) {
    const bool unknown_verb = app.get_subcommands().empty() && argc > 1 && *argv[1] != '-';
    Reject(app, unknown_verb ? Quoted(argv[1]) + " is not a verb" : error.what());
  }
  if (options.file == "-" || options.state == "-" || std::ranges::count(options.files, "-") > 0) {
    Reject(app, "only KEYS and -o take -; a filter can be read from /dev/stdin");
  }
  if (chosen == nullptr) Reject(app, "a verb is needed, such as build, query or dedupe");
  if (options.integers && (options.keys != 0 || options.rate != 0 || options.counting)) {
    Reject(app, "--ints is exact and sizes itself, so it takes no --keys, --rate or --counting");
  }
  return chosen;
}

}  // namespace bloomkit::cli
