package tier

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/interp/backend/yaegi"
	"github.com/ferro/ferro/interp/front/decl"
)

// This file is the tier policy: every rule for when code leaves the interpreter for the compiler.
//
// A build takes about half a second, and compiled code is some fifty times faster. So code starts in the interpreter,
// and the rules try to start a build as soon as the work looks like outlasting one.

const (
	// heavyWork is about as many turns of a loop as the interpreter makes while the compiler builds a unit.
	heavyWork = 2e6

	// LastingWork is how long a cell runs without a compiler before the user is told. By then one would have taken over.
	LastingWork = 500 * time.Millisecond

	// CompileAfter is how long tasks are interpreted before a build starts. Tiny jobs never start one.
	CompileAfter = 30 * time.Millisecond

	// FormulaDiscount is how many times less a formula's time counts towards that. Compiled code is only a little
	// faster, so it takes seconds of a formula to repay a build.
	FormulaDiscount = 64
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

// Load makes a unit ready in whichever tier can answer first.
func (l *Loader) Load(ctx context.Context, text string) (*Unit, error) {
	if unit := l.Cached(text); unit != nil {
		return unit, nil
	}
	if unit, err := l.Interpret(text); unit != nil || err != nil {
		return unit, err
	}
	return l.CompileIfPossible(ctx, text)
}

// CompileIfPossible is Compile, unless the attempt shows that there is no compiler after all: its toolchain cannot be
// fetched, or no plugin works on this machine. Then it interprets the unit.
func (l *Loader) CompileIfPossible(ctx context.Context, text string) (*Unit, error) {
	unit, err := l.Compile(ctx, text)
	if _, missing := l.Compiles(); err == nil || missing == nil || l.Mode == Native {
		return unit, err
	}
	l.WarnIfInterpreting()
	return l.Interpret(text)
}

// WarnIfInterpreting says, once, why there is no compiler, unless the user has asked for none.
func (l *Loader) WarnIfInterpreting() {
	if _, missing := l.Compiles(); missing != nil && !IsByChoice(missing) && l.Mode == Auto && l.Warn != nil {
		l.warning.Do(func() { l.Warn(fmt.Errorf("this is being interpreted, which is much slower: %w", missing)) })
	}
}

// Cell is a cell's own code, which runs in the driver.
type Cell struct {
	Work decl.Work // as package lower estimates it
	// Unit writes its unit, with or without the code that shows the host its values. That code may need the compiler.
	Unit   func(echoes bool) string
	Echoes bool
	// TaskUnits writes the units of the functions that it is sure to give to operators.
	TaskUnits func() []string
}

// LoadCell makes a cell ready to run. It cannot change tier once it runs, so it is compiled first if it looks heavy.
func (l *Loader) LoadCell(ctx context.Context, c Cell) (*Unit, error) {
	if len(l.Prebuilt) > 0 {
		if unit := l.LoadPrebuilt(c.Unit(c.Echoes)); unit != nil {
			return unit, nil
		}
	}
	if !l.hasCompiler() && l.Mode != Native {
		return l.loadCellWithoutCompiler(ctx, c)
	}
	// A mere guess does not justify a machine's first build, which takes tens of seconds.
	if c.Work.Certain >= heavyWork || c.Work.Likely >= heavyWork && l.Compiler.IsWarm() {
		return l.CompileIfPossible(ctx, c.Unit(c.Echoes))
	}
	return l.Load(ctx, c.Unit(c.Echoes))
}

func (l *Loader) loadCellWithoutCompiler(ctx context.Context, c Cell) (*Unit, error) {
	// What is going to be refused is refused before anything runs.
	for _, text := range c.TaskUnits() {
		if err := l.refuse(text); err != nil {
			return nil, err
		}
	}
	unit, err := l.Load(ctx, c.Unit(c.Echoes))
	if err != nil && c.Echoes {
		return l.Load(ctx, c.Unit(false))
	}
	return unit, err
}

// prefersCompiler is given what yaegi.Prepare returned. An isolated program runs, but cannot share its values with
// compiled code.
func prefersCompiler(program *yaegi.Program, refusal error) bool {
	return refusal != nil || program.Isolated() != nil
}

// MayInterpretInstead reports whether an executor that cannot get a plugin may interpret its text, although the driver
// and other executors run the plugin.
func MayInterpretInstead(mode, text string) bool {
	return mode != Native && !prefersCompiler(yaegi.Prepare(text))
}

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
