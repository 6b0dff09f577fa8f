// usage: go run query.go FILE KEY...
// Looks the keys up in a saved filter, and then the IDs from -5,000 to 4,999.
package main

/*
#cgo pkg-config: bloom
#include <bloomkit/bloom.h>
#include <stdlib.h>

// Takes a Go string where it lies, without a copy.
static int HasText(const BloomFilter *bf, _GoString_ text) {
  return BloomFilterIsExistText(bf, _GoStringPtr(text), _GoStringLen(text));
}
*/
import "C"

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"unsafe"
)

// The second result of a cgo call is errno, which counts only after BLOOM_IO_ERROR.
func check(status C.BloomStatus, errno error) {
	if status == C.BLOOM_IO_ERROR {
		log.Fatal(errno)
	} else if status != C.BLOOM_OK {
		log.Fatal(C.GoString(C.BloomStatusMessage(status)))
	}
}

func main() {
	var filter C.BloomFilter
	path := C.CString(os.Args[1])
	defer C.free(unsafe.Pointer(path))
	status, errno := C.BloomFilterLoad(&filter, path)
	check(status, errno)
	defer C.BloomFilterDestroy(&filter)

	for _, key := range os.Args[2:] {
		fmt.Printf("%s: %s\n", key, []string{"absent", "present"}[C.HasText(&filter, key)])
	}

	ids, found := make([]C.int64_t, 10000), make([]byte, 10000)
	for i := range ids {
		ids[i] = C.int64_t(i - 5000)
	}
	results := (*C.uint8_t)(&found[0])
	check(C.BloomFilterIsExistManyI64(&filter, &ids[0], C.size_t(len(ids)), results), nil)
	fmt.Println("IDs present:", bytes.Count(found, []byte{1}))
}
