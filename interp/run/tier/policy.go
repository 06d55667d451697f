package tier

import (
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/core/batch"
)

// This file is the tier policy: every rule for when code leaves the interpreter for the compiler.
//
// A build takes about half a second, and compiled code is some fifty times faster. So code starts in the interpreter,
// and the rules try to start a build as soon as the work looks like outlasting one.

const (
	// CompileAfter is how long tasks are interpreted before a build starts. Tiny jobs never start one.
	CompileAfter = 30 * time.Millisecond

	// MaxWanted is how many of the functions that operators were last given are built along with the one that is needed.
	// An older one belongs to a job that was tiny, and would only slow the build.
	MaxWanted = 32

	// pieceTime is how long the interpreter works on a batch before it looks for compiled code.
	pieceTime = 2 * time.Millisecond

	// Once one element has taken longElement, the rest wait for the compiler.
	longElement = 100 * time.Millisecond

	// A call cannot change tier. One whose arguments hold this many items, as a partition may, waits for the compiler.
	// The bar is higher if the call can be dropped when the build is ready, and made again.
	largeCall            = 2_000
	largeRestartableCall = 50_000
)

// Meter adds up the time that a process's tasks spend in the interpreter. The zero value is ready.
type Meter struct{ sinceBuild atomic.Int64 }

// Add reports whether it is now time to start a build.
func (m *Meter) Add(interpreted time.Duration) bool {
	return time.Duration(m.sinceBuild.Add(int64(interpreted))) >= CompileAfter
}

// Reset notes that a build has begun.
func (m *Meter) Reset() { m.sinceBuild.Store(0) }

// Pacer cuts the batches of an interpreted function into pieces, so that compiled code can take over between two.
// The zero value is ready, and all tasks of the function share one.
type Pacer struct {
	pieceSize atomic.Int32
	isLong    atomic.Bool
}

// PieceSize is how many elements to interpret next.
func (p *Pacer) PieceSize() int { return max(1, int(p.pieceSize.Load())) }

// Took is told how long a piece took.
func (p *Pacer) Took(size int, took time.Duration) {
	if took < pieceTime {
		p.pieceSize.Store(int32(min(4*size, batch.Rows)))
	} else if took > 4*pieceTime {
		p.pieceSize.Store(int32(size / 4))
	}
	if size == 1 && took > longElement {
		p.isLong.Store(true)
	}
}

// ShouldWait reports whether the next call should wait for the compiler. Items counts what the slices among its
// arguments hold.
func (p *Pacer) ShouldWait(items int, isRestartable bool) bool {
	return p.isLong.Load() || items >= largeRestartableCall || !isRestartable && items >= largeCall
}
