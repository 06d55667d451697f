package recovery

import "context"

// Store is shared by the masters of a cluster.
type Store interface {
	// Campaign returns once the master at address leads. Meanwhile it passes the address of each other leader to follow.
	// The term ends with ctx, if not before. After any error but a *Refusal, another attempt may succeed.
	Campaign(ctx context.Context, address string, follow func(leader string)) (*Term, error)
}

// Term is one master's time as the leader.
type Term struct {
	// Number is above 0. Where two masters can both believe that they lead, the later has the higher one.
	Number int64
	// State is what the earlier leaders left.
	State State
	// Context ends with the term, and has the reason as its cause.
	Context context.Context
	// Write returns once the changes are safe. It fails if another master has been elected.
	Write func(changes Records) error
	// Resign ends the term and frees what it holds.
	Resign func()
}

// Refusal is a failure that only a person can cure.
type Refusal struct{ Cause error }

func (r *Refusal) Error() string { return r.Cause.Error() }
func (r *Refusal) Unwrap() error { return r.Cause }
