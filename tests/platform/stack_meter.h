/* Measures the stack that a call takes, by painting it first and seeing what is overwritten. */
#ifndef TESTS_PLATFORM_STACK_METER_H
#define TESTS_PLATFORM_STACK_METER_H

#include <stdbool.h>
#include <stdint.h>

/* Calls `function`, and fails the test if that takes more stack than bloom.h promises. The value is
 * the function's, as an integer. */
#define METER(function, ...) (PaintStack(), CheckStack(#function, (uint64_t)function(__VA_ARGS__)))
#define METER_VOID(function, ...) (PaintStack(), function(__VA_ARGS__), CheckStack(#function, 0))

void PaintStack(void);
uint64_t CheckStack(const char *function, uint64_t result);

bool WasMetered(const char *function);
void PrintDeepestCall(void);

#endif
