/* Include this in place of <bloomkit/bloom.h> in a PostgreSQL extension, before or after
 * PostgreSQL's headers. They define types named BitmapAnd and BitmapOr, so our two functions of
 * those names are hidden here. To use them, call them from a file without PostgreSQL's headers. */
#pragma once

#define BitmapAnd BloomHiddenBitmapAnd
#define BitmapOr BloomHiddenBitmapOr
#include <bloomkit/bloom.h>
#undef BitmapAnd
#undef BitmapOr
