#include "syntax.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <map>

#include "error.h"
#include "text.h"

namespace bloomkit::cli {
namespace {

// CLI11 takes "[x,y]" for a list and "++" for the end of a verb. A NUL, which no argument can hold,
// hides those from it.
std::string Escaped(const std::string &argument) {
  return argument == "++" || argument.ends_with(']') ? argument + '\0' : argument;
}

std::string Unescaped(const std::string &argument) {
  return argument.substr(0, argument.find('\0'));
}

}  // namespace

struct Syntax::Parser {
  // Null before one is parsed.
  const CLI::App *ChosenVerb() const {
    const auto verbs = app.get_subcommands();
    return verbs.empty() ? nullptr : verbs[0];
  }

  CLI::App app;
  CLI::App *last_verb = nullptr;
  // These are not CLI11's footers, whose lines it runs together from version 2.5 on.
  std::map<const CLI::App *, std::string> examples;
};

Syntax::Syntax(const std::string &summary, const std::string &version, std::string examples)
    : parser_(std::make_unique<Parser>()) {
  CLI::App &app = parser_->app;
  app.name("bloomkit")->description(summary);
  app.set_version_flag("--version", version);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "VERB");
  parser_->examples[nullptr] = std::move(examples);
}

Syntax::~Syntax() = default;

void Syntax::AddVerb(const char *name, const char *help, std::string examples,
                     std::function<void()> choose) {
  CLI::App *const verb = parser_->app.add_subcommand(name, help)->group("Verbs");
  verb->callback(std::move(choose));
  parser_->examples[verb] = std::move(examples);
  parser_->last_verb = verb;
}

void Syntax::AddFlag(const char *names, bool &flag, const char *help) {
  parser_->last_verb->add_flag(names, flag, help);
}

void Syntax::AddValue(const char *names, const char *type, const Store &store, const char *help,
                      Need need) {
  const auto store_one = [store](const std::string &value) { store(Unescaped(value)); };
  parser_->last_verb->add_option_function<std::string>(names, store_one, help)
      ->type_name(type)
      ->required(need == Need::kRequired);
}

void Syntax::AddValues(const char *names, const char *type, const Store &store, const char *help,
                       Need need) {
  const auto store_each = [store](const CLI::results_t &values) {
    for (const std::string &value : values) store(Unescaped(value));
    return true;
  };
  CLI::Option *const option = parser_->last_verb->add_option(names, store_each, help);
  option->type_name(type)->take_all()->required(need == Need::kRequired);
  if (!option->get_positional()) return;
  option->expected(1, -1)->allow_extra_args();
  // After "--", CLI11 stays with a verb only if that still lacks an operand. This one never comes.
  parser_->last_verb->add_option("unreached")->group("");
}

std::string Syntax::Parse(const std::vector<std::string> &arguments) {
  std::vector<std::string> reversed(arguments.size());
  std::transform(arguments.rbegin(), arguments.rend(), reversed.begin(), Escaped);
  try {
    parser_->app.parse(reversed);
  } catch (const CLI::CallForVersion &version) {
    return std::string(version.what()) + '\n';
  } catch (const CLI::Success &) {
    std::string help = parser_->app.help();
    // Some versions show the hidden operand in the usage, with no name.
    if (const size_t hidden = help.find(" []\n"); hidden != help.npos) help.erase(hidden, 3);
    help.erase(help.find_last_not_of('\n') + 1);
    return help + "\n\nExamples:" + parser_->examples[parser_->ChosenVerb()] + '\n';
  } catch (const CLI::ParseError &error) {
    const bool is_unknown_verb =
        parser_->ChosenVerb() == nullptr && !arguments.empty() && !arguments[0].starts_with('-');
    Reject(is_unknown_verb ? Quoted(arguments[0]) + " is not a verb" : error.what());
  }
  return {};
}

void Syntax::Reject(const std::string &cause) const {
  const CLI::App *const verb = parser_->ChosenVerb();
  throw Error(cause + "; see 'bloomkit " + (verb == nullptr ? "" : verb->get_name() + ' ') +
              "--help'");
}

}  // namespace bloomkit::cli
