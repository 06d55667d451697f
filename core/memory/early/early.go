// Package early is imported for its effect: a process gets as far as memory.Pace without a garbage collection.
//
// The initialisers of other packages alone fill Go's first heap.
// This one imports so little that it runs before most of them.
package early

import (
	"os"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200)
	}
}
