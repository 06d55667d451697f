package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/kernel"
	"github.com/ferro/ferro/core/wire"
)

// Options connect an executor to whatever runs users' code.
type Options struct {
	NewCode func(wire.Host) wire.Code
	// Guard wraps calls that may run users' String methods.
	Guard func(task kernel.Task, call func())
	// IsMarking reports whether the garbage collector is in its mark phase.
	IsMarking func() bool
}

// farewellTime is how long a leaving executor gives its driver to hear why.
const farewellTime = 200 * time.Millisecond

// process is the gRPC service.
type process struct {
	protocol.UnimplementedExecutorServer
	Options
	launch transport.Launch
	end    context.CancelCauseFunc

	claimed atomic.Bool
	session atomic.Pointer[session]
}

// leaving is a reason to exit that is no fault of the executor's.
type leaving string

func (l leaving) Error() string { return string(l) }

// Main is all that an executor process does, and takes over its signals, working folder, time zone and memory limit.
// A transport.Launch describes it. The process must exit once it returns.
func Main(options Options) error {
	launch, worker, err := readLaunch()
	p := &process{Options: options, launch: launch}
	defer p.removeScratch()
	if err != nil {
		return err
	}
	machine, err := conf.FromMap(launch.Settings)
	if err != nil {
		return err
	}
	defer func(stdout, stderr *os.File) { os.Stdout, os.Stderr = stdout, stderr }(os.Stdout, os.Stderr)
	log := event.NewLogger(os.Stderr, event.Info)
	server, err := transport.Listen(p.launch.Host, p.launch.Port, transport.Executor, p.launch.Security, log)
	if err != nil {
		return err
	}
	var ctx context.Context
	ctx, p.end = context.WithCancelCause(context.Background())
	p.watch(worker, conf.NetworkTimeout.Get(machine))
	defer p.servePages(ctx, machine, log)()
	protocol.RegisterExecutorServer(server, p)
	fmt.Println(transport.Listening + net.JoinHostPort(p.launch.Advertised, strconv.Itoa(server.Port())))
	server.Start()

	<-ctx.Done()
	reason := context.Cause(ctx)
	if s := p.session.Load(); s != nil {
		s.leave(reason)
	}
	if _, orderly := errors.AsType[leaving](reason); !orderly {
		return reason
	}
	log.Infof("exiting: %v", reason)
	return nil
}

// watch ends the process when its worker, if it has one, goes, when it is signalled, or when no driver comes.
func (p *process) watch(worker io.Reader, timeout time.Duration) {
	p.watchSignals()
	if worker != nil {
		go func() {
			_, _ = io.Copy(io.Discard, worker) // however it ends, the worker is done with this executor
			p.end(leaving("its worker stopped it, or was itself stopped"))
		}()
	}
	time.AfterFunc(timeout, func() {
		if !p.claimed.Load() {
			p.end(fmt.Errorf("no driver connected in %v", timeout))
		}
	})
}

func (p *process) removeScratch() {
	for _, dir := range p.launch.Scratch {
		_ = os.RemoveAll(dir) // the worker tries too
	}
}
