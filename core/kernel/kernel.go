// Package kernel is all that the engine knows of users' code: functions that run over whole batches.
//
// A user's function takes three forms. An operator is given a Function. Each action captures that into a Closure, which
// fixes the values of its free variables. Each task opens the Closure into a Kernel, which is the function inside a
// loop, so that the engine makes one indirect call for a batch and none for a row. Package interp/run/closure
// implements all three.
//
// A Closure is safe for concurrent use, and a Kernel belongs to one goroutine. What a closure says of itself (Access,
// Use and Facts) is conservative: the engine relies on it to skip copies and to prune fields.
package kernel

import (
	"context"
	"io"

	"github.com/ferro/ferro/core/batch"
)

// Kind says which loop is put around a function, and so which methods of its Kernel work.
type Kind int

// The kinds, with the shape of function that each takes.
const (
	Map     Kind = iota // func(T) U
	Filter              // func(T) bool; serves Filter and Map
	FlatMap             // func(T) []U
	Fold                // func(A, T) A; serves Fold and FoldSlots
	Each                // func(T)
	Zip                 // func(T, U) V
	Methods             // no function, but the methods of an element's types; its Kernel is a Caller
)

// Access is an upper bound on what a function does with the slices, maps and pointers inside an argument.
type Access int

// Each level includes those before it.
const (
	Reads  Access = iota
	Shares        // its result may point into the argument
	Writes
)

// Function is a function that was given to an operator.
type Function interface {
	// Capture copies the values that the function's free variables have now into the snapshot.
	// Its error is written for the user and fails the action before any task runs.
	Capture(into *Snapshot, kind Kind) (Closure, error)
}

// Closure is a function with its captured values fixed. It is safe for concurrent use.
type Closure interface {
	// Open makes a kernel for one goroutine. It may wait for the compiler until ctx ends.
	Open(ctx context.Context, task Task) (Kernel, error)
	// Access reports what the function may do to its argument number i.
	Access(i int) Access
	// Uses lists the regions of captured memory that the function can reach, each once.
	Uses() []Use
}

// Task is the attempt that a kernel runs in. It is nil when the driver runs a kernel to merge results.
type Task interface {
	Stdout() io.Writer
	Stderr() io.Writer
	// Copies returns the task's copies of captured values. If it is nil, no other kernel sees what this one writes.
	Copies() *Copies
}

// Kernel runs a function over batches. Unless a method says otherwise, out has the length of in.
//
// When the user's function fails, a method panics with a *Failure. Cancellation, os.Exit and endless
// recursion also end the goroutine with runtime.Goexit, so a task must report its end from a deferred call.
type Kernel interface {
	// Map sets out[i] = f(in[i]).
	Map(in, out batch.Slice)
	// Filter copies the elements that pass to the front of out, which may be in, and counts them.
	Filter(in, out batch.Slice) int
	// FlatMap appends f(in[i]) to out, growing it if need be, and sets counts[i] to how many that was.
	// It stops once out holds at least limit elements, and reports how many of in it has used.
	FlatMap(in, out batch.Slice, counts []int32, limit int) (grown batch.Slice, used int)
	// Fold sets acc[0] = f(acc[0], in[i]).
	Fold(acc, in batch.Slice)
	// FoldSlots sets acc[slots[i]] = f(acc[slots[i]], in[i]), skipping elements whose slot is negative.
	FoldSlots(acc batch.Slice, slots []int32, in batch.Slice)
	// Each calls f(in[i]).
	Each(in batch.Slice)
	// Zip sets out[i] = f(left[i], right[i]).
	Zip(left, right, out batch.Slice)
	// Close ends the kernel's use, whether or not it failed.
	Close()
}

// Caller runs engine code that calls users' methods, such as String, in a context where those methods can reach the
// variables that they use.
type Caller interface{ Call(run func()) }

// Frame is a place in the user's code.
type Frame struct {
	File string
	Line int
}

// Failure is a panic, or another abrupt end, of a user's function.
type Failure struct {
	Cause   error   // The panic's value if that was an error, or else its text.
	Frames  []Frame // The frames in the user's code, innermost first.
	Element string  // The argument that it failed on, printed and cut short. It may be empty.
}

func (f *Failure) Error() string { return f.Cause.Error() }

// Unwrap lets errors.Is and errors.As see what the function panicked with.
func (f *Failure) Unwrap() error { return f.Cause }
