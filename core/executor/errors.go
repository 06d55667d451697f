package executor

import "fmt"

// FetchError ends a task that cannot read its shuffle input. The scheduler computes that input again.
type FetchError struct {
	ShuffleID    int
	MapPartition int
	Source       *MapStatus // The unreadable output, or nil if the shuffle was known to be incomplete.
	Cause        error
}

func (e *FetchError) Error() string {
	if e.Source == nil {
		return fmt.Sprintf("the output of shuffle %d is missing", e.ShuffleID)
	}
	return fmt.Sprintf("cannot read part %d of shuffle %d from executor %s: %v",
		e.MapPartition, e.ShuffleID, e.Source.ExecutorID, e.Cause)
}

func (e *FetchError) Unwrap() error { return e.Cause }

// KilledError ends a task that the scheduler no longer wanted.
type KilledError struct {
	Reason    string
	Abandoned bool // The task did not stop in time, and its goroutine may still be running.
}

func (e *KilledError) Error() string { return "task killed: " + e.Reason }

// FatalError is a failure that another attempt would not cure, so it fails the job at once.
type FatalError struct{ Cause error }

// Fatal marks err as not worth a retry.
func Fatal(err error) error { return &FatalError{err} }

func (e *FatalError) Error() string { return e.Cause.Error() }

func (e *FatalError) Unwrap() error { return e.Cause }

// PanicError is a panic with a runtime error, or with a value that is no error.
// Kernels wrap the panics of users' functions, so it is a fault in ferro.
type PanicError struct {
	Message string
	Stack   string
}

func (e *PanicError) Error() string { return "internal error: " + e.Message + "\n" + e.Stack }
