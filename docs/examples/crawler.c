/* A crawler's visited set, shared by two threads. It grows, so nobody need guess how many pages
 * there are. The site is made up.
 *
 *   cc -pthread crawler.c $(pkg-config --cflags --libs bloom) -o crawler */
#include <bloomkit/bloom.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { kPages = 100000, kLinksPerPage = 4 };

typedef struct Crawler {
  uint32_t start;
  uint32_t queue[kPages];
  size_t queued;
  size_t fetched;
} Crawler;

static BloomFilter visited;

/* Each page links to the next, and to some far away. */
static uint32_t Follow(uint32_t page, uint32_t link) {
  return (page + 1 + link * page * 2654435761U) % kPages;
}

/* One call both asks and records. If the two threads make it for one URL at the same instant, only
 * one is told that it is new, so no page is fetched twice. A false positive skips a page. */
static void Discover(Crawler *crawler, uint32_t page) {
  char url[64];
  (void)snprintf(url, sizeof url, "https://example.com/page/%u", (unsigned)page);
  int is_new = 0;
  BloomFilterInsertIsNew(&visited, url, &is_new);
  if (is_new) crawler->queue[crawler->queued++] = page;
}

static void *Crawl(void *argument) {
  Crawler *crawler = argument;
  Discover(crawler, crawler->start);
  while (crawler->fetched < crawler->queued) {
    const uint32_t page = crawler->queue[crawler->fetched++];
    for (uint32_t link = 0; link < kLinksPerPage; ++link) Discover(crawler, Follow(page, link));
  }
  return NULL;
}

int main(void) {
  const BloomFilterOptions options = {.struct_size = sizeof options,
                                      .kind = BLOOM_KIND_GROWING,
                                      .flags = BLOOM_FLAG_CONCURRENT,
                                      .rate = 1e-6};
  if (BloomFilterInitWithOptions(&visited, &options) != BLOOM_OK) return EXIT_FAILURE;

  static Crawler first;
  static Crawler second;
  second.start = kPages / 3;
  pthread_t thread;
  if (pthread_create(&thread, NULL, Crawl, &second) != 0) return EXIT_FAILURE;
  Crawl(&first);
  pthread_join(thread, NULL);

  const size_t fetches = first.fetched + second.fetched;
  printf("%d pages with %d links took %zu fetches: %zu on one thread, %zu on the other\n", kPages,
         kPages * kLinksPerPage, fetches, first.fetched, second.fetched);
  BloomFilterDestroy(&visited);
  return fetches > kPages - 10 && fetches <= kPages ? EXIT_SUCCESS : EXIT_FAILURE;
}
