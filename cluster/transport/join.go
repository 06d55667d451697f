package transport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// storeTimeouts is how many timeouts an elected leader has to store a registration.
// Its etcd may be slow just after a failure, and to leave a leader that has accepted costs the executors.
const storeTimeouts = 5

// Membership is a stream to the master that has accepted a registration.
type Membership struct {
	*Conn
	Stream Stream
	Answer *protocol.Message
}

// Join registers with all the masters at once, keeps the first that accepts, and leaves the others.
// It fails once each has. A standby has until the timeout to be elected, and then fails with a *Standby.
func (d Dialer) Join(
	ctx context.Context, masters []string, registration func(*Conn) *protocol.Message,
) (*Membership, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		index  int
		joined *Membership
		err    error
	}
	attempts := make(chan attempt)
	for i, address := range masters {
		go func() {
			joined, err := d.joinOne(ctx, address, registration)
			attempts <- attempt{i, joined, err}
		}()
	}
	var first *Membership
	failures := make([]error, len(masters))
	for range masters {
		switch a := <-attempts; {
		case a.err != nil:
			failures[a.index] = a.err
		case first == nil:
			first = a.joined
			cancel()
		default:
			a.joined.Close()
		}
	}
	if first == nil {
		return nil, errors.Join(failures...)
	}
	return first, nil
}

// registrationAttempts is how often FirstJoin tries the masters, unless it meets a standby.
const registrationAttempts = 3

// FirstJoin is Join for a user who is waiting. It soon gives up on masters that do not answer, but waits for up to
// leaderTimeout for a standby to be elected.
func (d Dialer) FirstJoin(
	ctx context.Context, masters []string, registration func(*Conn) *protocol.Message,
	leaderTimeout time.Duration, log *event.Logger,
) (*Membership, error) {
	giveUp, warned := time.Now().Add(leaderTimeout), false
	for attempt := 1; ; attempt++ {
		joined, err := d.Join(ctx, masters, registration)
		standby, _ := errors.AsType[*Standby](err)
		switch {
		case err == nil:
			return joined, nil
		case standby != nil && time.Now().After(giveUp):
			return nil, fmt.Errorf("no master led within %v (%s); does the URL name every master, and can they reach etcd?\n%w",
				leaderTimeout, conf.LeaderTimeout.Key, err)
		case standby != nil:
			attempt = 0
			if !warned {
				warned = true
				log.Warnf("waiting for a master to lead: %v", standby)
			}
		case attempt >= registrationAttempts && errors.Is(err, ErrRefused):
			return nil, fmt.Errorf("%w; is `ferro master` running?", err)
		case attempt >= registrationAttempts || IsPermanent(err):
			return nil, err
		}
		if !Pause(ctx, Backoff(attempt+1)) {
			return nil, err
		}
	}
}

func (d Dialer) joinOne(
	ctx context.Context, address string, registration func(*Conn) *protocol.Message,
) (*Membership, error) {
	conn, err := d.Dial(ctx, address, Master)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	deadline := time.AfterFunc(d.Timeout, cancel)
	defer deadline.Stop()
	unwatch := context.AfterFunc(ctx, conn.Close)
	m := &Membership{Conn: conn}
	m.Stream, err = protocol.NewMasterClient(conn).Join(context.Background())
	if err == nil {
		err = m.Stream.Send(registration(conn))
	}
	var standby *Standby
	for err == nil && (m.Answer.GetBody() == nil || m.Answer.GetLeadership() != nil) {
		m.Answer, err = m.Stream.Recv()
		switch leadership := m.Answer.GetLeadership(); {
		case leadership == nil:
		case leadership.Term == 0:
			standby = &Standby{address, leadership.Leader}
		case deadline.Stop():
			deadline.Reset(storeTimeouts * d.Timeout)
			if standby != nil {
				standby, err = nil, m.Stream.Send(registration(conn))
			}
		}
	}
	if unwatch() && err == nil {
		return m, nil
	}
	conn.Close()
	if standby != nil {
		return nil, standby
	}
	return nil, fmt.Errorf("the master at %s did not answer the registration", address)
}

// HasStandby reports whether an error of Join has a *Standby, so that a leader may soon be elected.
func HasStandby(err error) bool {
	_, met := errors.AsType[*Standby](err)
	return met
}

// IsPermanent reports whether every failure in an error of Join is a *Mismatch, so that trying again is of no use.
func IsPermanent(err error) bool {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			if !IsPermanent(each) {
				return false
			}
		}
		return true
	}
	_, ok := errors.AsType[*Mismatch](err)
	return ok
}

// Pause waits for d, and reports false if ctx ends first.
func Pause(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}

// Backoff is the wait before the next of a series of attempts.
func Backoff(failures int) time.Duration { return 50 * time.Millisecond << min(failures, 6) }
