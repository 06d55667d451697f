package shell

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"
)

// signalled is the cause of a context that a signal ended.
type signalled struct{ Signal syscall.Signal }

func (s signalled) Error() string { return "stopped by a signal: " + s.Signal.String() }

// status is the exit status that a Unix shell gives for the signal.
func (s signalled) status() int { return 128 + int(s.Signal) }

// isQuiet reports whether the reader has just had enough, as head does.
func (s signalled) isQuiet() bool { return s.Signal == syscall.SIGPIPE }

// StatusOf returns the exit status for an error of Open.
func StatusOf(err error) int {
	if signal, ok := errors.AsType[signalled](err); ok {
		return signal.status()
	}
	return 1
}

var errInterrupted = errors.New("interrupted")

// signals turns signals into the end of a context, so that the process can clean up before it exits.
type signals struct {
	ctx context.Context
	end context.CancelCauseFunc

	mu          sync.Mutex
	onInterrupt func() // if set, it takes Ctrl-C, which then does not end the context
}

// watchSignals starts watching, for the rest of the process's life.
func watchSignals() *signals {
	s := &signals{}
	s.ctx, s.end = context.WithCancelCause(context.Background())
	received := make(chan os.Signal, 4)
	signal.Notify(received, syscall.SIGINT, syscall.SIGTERM, syscall.SIGPIPE)
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signal.Notify(received, syscall.SIGHUP)
	}
	go func() {
		for sig := range received {
			s.receive(sig.(syscall.Signal))
		}
	}()
	return s
}

func (s *signals) receive(sig syscall.Signal) {
	s.mu.Lock()
	onInterrupt := s.onInterrupt
	s.mu.Unlock()
	switch {
	case sig == syscall.SIGPIPE && !isBroken(unix.Stdout) && !isBroken(unix.Stderr):
		// It came from a socket or a child's pipe, whose writer gets an error.
	case sig == syscall.SIGINT && onInterrupt != nil:
		onInterrupt()
	case sig == syscall.SIGINT && s.ctx.Err() != nil:
		os.Exit(signalled{sig}.status()) // the user will not wait for the cleaning up
	default:
		s.end(signalled{sig})
	}
}

func (s *signals) takeInterrupts(handler func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.onInterrupt = handler
}

// received returns the signal that ended the context, if one has.
func (s *signals) received() (signalled, bool) {
	return errors.AsType[signalled](context.Cause(s.ctx))
}

// status returns the exit status for the signal that came, and otherwise the one given.
func (s *signals) status(otherwise int) int {
	if signal, ok := s.received(); ok {
		return signal.status()
	}
	return otherwise
}

func isBroken(fd int) bool {
	polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
	_, err := unix.Poll(polled, 0)
	return err == nil && polled[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
