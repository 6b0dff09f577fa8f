// usage: query FILE WORD...
// Looks the words up in a saved filter, and then the IDs below 10,000.
#include <bloomkit/bloomkit.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>

int main(int argc, char **argv) try {
  if (argc < 2) throw std::invalid_argument("usage: query FILE WORD...");

  const auto words = bloomkit::Filter<std::string>::load(argv[1]);
  for (const char *word : std::span(argv + 2, argv + argc)) {
    std::cout << word << (words.test(word) ? ": present\n" : ": absent\n");
  }

  std::vector<uint64_t> ids(10000);
  std::iota(ids.begin(), ids.end(), 0);
  std::vector<uint8_t> found(ids.size());
  bloomkit::Filter<uint64_t>::load(argv[1]).test(ids, found);
  std::cout << "IDs present: " << std::count(found.begin(), found.end(), 1) << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
