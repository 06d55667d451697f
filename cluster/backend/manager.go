package backend

import (
	"context"

	"github.com/ferro/ferro/cluster/protocol"
)

// Manager is a cluster manager: whoever starts an application's executors. Only Start and Stop may block.
type Manager interface {
	// Start asks for executors and returns the application's id. Until Stop the manager tells listener what happens.
	Start(ctx context.Context, application *protocol.Application, listener Listener) (appID string, err error)
	// GrantedCores is how many cores the application was given at once.
	GrantedCores() int
	// Registered says that the driver has reached an executor.
	Registered(key *protocol.ExecutorKey)
	// Resize says how many executors the application wants in all; a negative number, as at first, means all that it can
	// get. It kills none, so lower the number before Kill, or the executor is replaced. It may be called before Start.
	Resize(executors int)
	// Kill ends an executor that the driver has given up.
	Kill(key *protocol.ExecutorKey, reason string)
	// Tracks reports whether the manager will say how an executor ended.
	Tracks(key *protocol.ExecutorKey) bool
	// Report passes on whether the application is running jobs.
	Report(activity *protocol.Activity)
	Stop()
}

// Listener is the backend as a Manager sees it.
type Listener interface {
	// ExecutorChanged says that an executor listens for the driver, or has ended.
	ExecutorChanged(update *protocol.ExecutorUpdate)
	// Waiting says why the application has no executor, or is empty if it has.
	Waiting(reason string)
	// Contended says whether another application waits for cores or memory that this one holds.
	// One waits if it wants more than it has, and either runs jobs or has no executor.
	Contended(othersWaiting bool)
	// Evicted says that no more executors will come.
	Evicted(reason error)
}
