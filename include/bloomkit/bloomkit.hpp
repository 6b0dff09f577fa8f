// bloomkit for C++20: Bitset, Ranks and Filter, move-only owners of the C handles whose failures
// throw, and bare filters over spans. The rest of the C API takes their handle(), and its
// conventions (see bloom.h) hold here too.
#ifndef BLOOMKIT_BLOOMKIT_HPP
#define BLOOMKIT_BLOOMKIT_HPP

#include "bare.hpp"
#include "bitset.hpp"
#include "filter.hpp"

#endif
