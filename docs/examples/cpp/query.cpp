// usage: query FILE KEY...
// Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.
#include <bloomkit/bloomkit.hpp>

#include <algorithm>
#include <iostream>
#include <numeric>

int main(int argc, char **argv) try {
  if (argc < 2) throw std::invalid_argument("usage: query FILE KEY...");

  const auto filter = bloomkit::Filter<std::string>::load(argv[1]);
  for (const char *key : std::span(argv + 2, argv + argc)) {
    std::cout << key << (filter.test(key) ? ": present\n" : ": absent\n");
  }

  std::vector<int64_t> ids(10000);
  std::iota(ids.begin(), ids.end(), -5000);
  std::vector<uint8_t> found(ids.size());
  bloomkit::Filter<int64_t>::load(argv[1]).test(ids, found);
  std::cout << "IDs present: " << std::count(found.begin(), found.end(), 1) << '\n';
} catch (const std::exception &error) {
  std::cerr << error.what() << '\n';
  return 1;
}
