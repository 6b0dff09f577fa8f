// Declares verbs and their options, and parses a command line. This keeps CLI11, which is slow to
// compile, within syntax.cpp.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace bloomkit::cli {

// Each option belongs to the verb that was last added. Names are as in "-o,--output", or "FILE".
class Syntax {
 public:
  using Store = std::function<void(const std::string &value)>;
  enum class Need { kOptional, kRequired };

  Syntax(const std::string &summary, const std::string &version, std::string examples);
  ~Syntax();

  void AddVerb(const char *name, const char *help, std::string examples,
               std::function<void()> choose);
  void AddFlag(const char *names, bool &flag, const char *help);
  void AddValue(const char *names, const char *type, const Store &store, const char *help,
                Need need = Need::kOptional);
  // For an option that may be repeated, or any number of operands.
  void AddValues(const char *names, const char *type, const Store &store, const char *help,
                 Need need = Need::kOptional);

  // Returns the help or the version if that was asked for, and otherwise nothing.
  std::string Parse(const std::vector<std::string> &arguments);

  // Throws an Error that points to the chosen verb's help.
  [[noreturn]] void Reject(const std::string &cause) const;

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace bloomkit::cli
