/* A pre-fork server's workers, who share one record of the requests that they have seen. The
 * requests are made up. An ordinary filter would not do: after fork() each worker has its own.
 *
 *   cc prefork.c $(pkg-config --cflags --libs bloom) -o prefork */
#include <bloomkit/bloom.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { kWorkers = 4, kRequests = 100000 };

static const char kPath[] = "requests.live";

static int Fail(BloomStatus status) {
  const char *reason = status == BLOOM_IO_ERROR ? strerror(errno) : BloomStatusMessage(status);
  (void)fprintf(stderr, "%s: %s\n", kPath, reason);
  return EXIT_FAILURE;
}

/* A worker takes no lock, so it may be killed at any moment without harming the others. */
static int Serve(BloomFilter *seen, uint64_t worker) {
  for (uint64_t request = worker; request < kRequests; request += kWorkers) {
    const BloomStatus status = BloomFilterInsertU64(seen, request);
    if (status != BLOOM_OK) return Fail(status);
  }
  return EXIT_SUCCESS;
}

int main(void) {
  /* The file is made on the first run, and still holds its keys on the next. The workers inherit
   * this handle; a program that is started apart would open the same path. */
  const BloomFilterOptions options = {
      .struct_size = sizeof options, .keys = kRequests, .rate = 1e-6, .key_type = BLOOM_KEYS_U64};
  BloomFilter seen;
  BloomStatus status = BloomFilterOpenShared(&seen, kPath, &options);
  if (status != BLOOM_OK) return Fail(status);

  for (uint64_t worker = 0; worker < kWorkers; ++worker) {
    const pid_t child = fork();
    if (child < 0) perror("fork");
    if (child == 0) _exit(Serve(&seen, worker));
  }
  while (wait(NULL) > 0) continue;

  int known = 0;
  for (uint64_t request = 0; request < kRequests; ++request)
    known += BloomFilterIsExistU64(&seen, request);
  printf("%d workers took %d requests, and their parent knows %d\n", kWorkers, kRequests, known);

  status = BloomFilterSync(&seen); /* now a power cut would lose none of them either */
  BloomFilterDestroy(&seen);
  if (status != BLOOM_OK) return Fail(status);
  return known == kRequests ? EXIT_SUCCESS : EXIT_FAILURE;
}
