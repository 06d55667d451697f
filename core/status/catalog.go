package status

import (
	"errors"
	"time"
)

// Catalog is the applications that one server shows: a driver's own, or those of a folder of event logs.
type Catalog interface {
	// List returns the applications, the latest first.
	List() ([]Entry, error)
	// Open returns ErrUnknown for an id that is not there.
	Open(id string) (View, error)
}

// ErrUnknown says that a Catalog has no such application.
var ErrUnknown = errors.New("no such application")

// Entry is an application in a list.
type Entry struct {
	ID, Name, User          string
	Started, Ended, Updated time.Time
	Problem                 string // Why it cannot be opened. If this is set, only ID and Updated are too.
}

// View is a store at a moment.
type View struct {
	*Store
	Now  time.Time // The time up to which running jobs and tasks are measured.
	Lost int       // How many events never reached the store.
}

// Elapsed is the time from start to end, or to now if end is zero. It is 0 for what has not started.
func (v View) Elapsed(start, end time.Time) time.Duration {
	if start.IsZero() {
		return 0
	}
	if end.IsZero() {
		end = v.Now
	}
	return max(end.Sub(start), 0)
}

// Live is the catalog of a running application.
func Live(store *Store) Catalog { return live{store} }

type live struct{ store *Store }

func (l live) List() ([]Entry, error) {
	app := l.store.Application()
	return []Entry{{ID: app.ID, Name: app.Name, User: app.User, Started: app.Started,
		Ended: app.Ended, Updated: time.Now()}}, nil
}

func (l live) Open(id string) (View, error) {
	if id != l.store.Application().ID {
		return View{}, ErrUnknown
	}
	return View{Store: l.store, Now: time.Now()}, nil
}
