/* Linkage of the public functions. On Windows, define BLOOM_STATIC to use the static library. */
#ifndef BLOOMKIT_EXPORT_H
#define BLOOMKIT_EXPORT_H

#if defined(BLOOM_STATIC)
#define BLOOM_API
#elif defined(_WIN32) && defined(BLOOM_BUILDING)
#define BLOOM_API __declspec(dllexport)
#elif defined(_WIN32)
#define BLOOM_API __declspec(dllimport)
#elif defined(__ELF__) && __GNUC__ >= 6 && !defined(__clang__)
/* Skipping the PLT saves a jump, which shows in calls of a few nanoseconds. */
#define BLOOM_API __attribute__((visibility("default"), noplt))
#elif defined(__GNUC__)
#define BLOOM_API __attribute__((visibility("default")))
#else
#define BLOOM_API
#endif

#ifdef __cplusplus
#define BLOOM_BEGIN_DECLS extern "C" {
#define BLOOM_END_DECLS }
#else
#define BLOOM_BEGIN_DECLS
#define BLOOM_END_DECLS
#endif

#endif
