// Package early is imported for its effect: a process fills its first heap with few page faults, and gets as far as
// memory.Pace without collecting it.
//
// The initialisers of other packages alone fill Go's first heap.
// This one imports so little that it runs before most of them.
package early

import (
	"os"
	"runtime/debug"

	"github.com/ferro/ferro/core/memory/hugepages"
)

// firstHeap is about the size that the heap reaches before the first collection under memory.Pace.
const firstHeap = 64 << 20

func init() {
	hugepages.Advise(firstHeap) // Its collection costs little now, while the heap is nearly empty.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
