/* A service that checks host names against a blocklist, and takes a new list on SIGHUP without
 * stopping. Its requests are the lines of standard input.
 *
 *   cc -pthread blocklist.c $(pkg-config --cflags --libs bloom) -o blocklist
 *   bloomkit build --static --ignore-case --rate 1e-9 hosts.txt -o hosts.bloom
 *   ./blocklist hosts.bloom */
#include <bloomkit/bloom.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static BloomFilter blocklist;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool IsBlocked(const char *host, size_t size) {
  pthread_mutex_lock(&lock);
  const bool blocked = BloomFilterIsExistText(&blocklist, host, size);
  pthread_mutex_unlock(&lock);
  return blocked;
}

static BloomStatus Reload(const char *path) {
  BloomFilter fresh;
  const BloomStatus status = BloomFilterLoad(&fresh, path);
  if (status != BLOOM_OK) return status; /* the old list stays in use */
  pthread_mutex_lock(&lock);
  BloomFilter old = blocklist;
  blocklist = fresh;
  pthread_mutex_unlock(&lock);
  BloomFilterDestroy(&old);
  return BLOOM_OK;
}

static bool ReloadAndLog(const char *path) {
  const BloomStatus status = Reload(path);
  const char *reason = status == BLOOM_IO_ERROR ? strerror(errno) : BloomStatusMessage(status);
  (void)fprintf(stderr, "%s: %s\n", path, status == BLOOM_OK ? "loaded" : reason);
  return status == BLOOM_OK;
}

static sigset_t hangup;

/* A signal handler may not allocate or lock, so a thread waits for the signal. */
static void *ReloadOnHangup(void *path) {
  for (int number = 0; sigwait(&hangup, &number) == 0;) ReloadAndLog(path);
  return NULL;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    (void)fputs("usage: blocklist FILE\n", stderr);
    return EXIT_FAILURE;
  }
  sigemptyset(&hangup);
  sigaddset(&hangup, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &hangup, NULL);
  /* With no list, every host would be allowed. */
  if (!ReloadAndLog(argv[1])) return EXIT_FAILURE;
  pthread_t thread;
  if (pthread_create(&thread, NULL, ReloadOnHangup, argv[1]) != 0) return EXIT_FAILURE;
  pthread_detach(thread);

  char *line = NULL;
  for (size_t room = 0; getline(&line, &room, stdin) >= 0;) {
    puts(IsBlocked(line, strcspn(line, "\r\n")) ? "blocked" : "allowed");
    (void)fflush(stdout);
  }
  free(line);
  return EXIT_SUCCESS;
}
