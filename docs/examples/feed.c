/* A feed's "already shown" list. A story is held back for a week after it is shown, and then
 * removed from the filter, so that it may come round again.
 *
 *   cc feed.c $(pkg-config --cflags --libs bloom) -o feed */
#include <bloomkit/bloom.h>
#include <stdio.h>
#include <stdlib.h>

enum { kStoriesPerDay = 100, kDaysHeldBack = 7, kDays = 10 };

/* The best stories not yet shown; the lower its number, the better a story is. */
static void PickStories(BloomFilter *shown, uint64_t *page) {
  size_t count = 0;
  for (uint64_t story = 0; count < kStoriesPerDay; ++story) {
    /* Not InsertIsNew: a counting filter counts each insert, and one remove undoes only one. */
    if (BloomFilterIsExistU64(shown, story)) continue;
    BloomFilterInsertU64(shown, story);
    page[count++] = story;
  }
}

int main(void) {
  BloomFilter shown;
  if (BloomFilterInitCounting(&shown, kStoriesPerDay * kDaysHeldBack, 1e-6) != BLOOM_OK) {
    return EXIT_FAILURE;
  }

  /* Remove only what was inserted. A real feed would read old pages back from its log. */
  uint64_t pages[kDays][kStoriesPerDay];
  int mistakes = 0;
  for (int day = 0; day < kDays; ++day) {
    if (day >= kDaysHeldBack) {
      const uint64_t *expired = pages[day - kDaysHeldBack];
      mistakes += BloomFilterRemoveManyU64(&shown, expired, kStoriesPerDay, NULL) != BLOOM_OK;
    }
    PickStories(&shown, pages[day]);
    const int first = (int)pages[day][0];
    printf("day %d: stories %d to %d\n", day + 1, first, (int)pages[day][kStoriesPerDay - 1]);
    mistakes += first != day % kDaysHeldBack * kStoriesPerDay;
  }

  BloomFilterDestroy(&shown);
  return mistakes == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
