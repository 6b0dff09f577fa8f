// How an index that points into a bitmap's bytes learns that they have moved or gone.
#pragma once

#include <atomic>

#include "platform/storage.h"

namespace bloomkit::core {

// Shared by the bitmap and its indexes, and freed by the last to leave.
struct Lease {
  std::atomic<size_t> holders{1};
  bool valid = true;

  void Leave() {
    if (--holders == 0) Delete(this);
  }
};

// The bitmap's end.
class Lender {
 public:
  Lender() = default;
  Lender(Lender &&other) noexcept : lease_(other.lease_.exchange(nullptr)) {}
  Lender &operator=(Lender &&other) noexcept {
    Revoke();
    lease_ = other.lease_.exchange(nullptr);
    return *this;
  }
  ~Lender() { Revoke(); }

  // A lease to Leave() later, or null if memory fails. Several readers may ask at once.
  Lease *Lend() const {
    Lease *lease = lease_;
    if (lease == nullptr) {
      auto *const made = New<Lease>();
      if (made == nullptr) return nullptr;
      if (lease_.compare_exchange_strong(lease, made)) {
        lease = made;
      } else {
        Delete(made);
      }
    }
    ++lease->holders;
    return lease;
  }

  void Revoke() {
    Lease *const lease = lease_;
    if (lease == nullptr) return;
    lease_ = nullptr;
    lease->valid = false;
    lease->Leave();
  }

 private:
  mutable std::atomic<Lease *> lease_{nullptr};
};

}  // namespace bloomkit::core
