package backend

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"slices"

	"github.com/ferro/ferro/cluster/fileservice"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/scheduler"
	"github.com/ferro/ferro/core/wire"
)

// remoteExecutor is an executor that the manager has started. One goroutine follows it from start to end.
type remoteExecutor struct {
	*protocol.ExecutorUpdate
	id     string
	ctx    context.Context // ends, with an *ending as its cause, when the manager says that it has
	end    context.CancelCauseFunc
	drafts *fileservice.Drafts

	registered bool // only for its goroutines

	// These are guarded by the backend's mutex.
	link   *transport.Link // nil until it has registered
	stages map[*remoteStage]bool
	tasks  map[int64]*remoteStage
}

// ending is a known reason for the loss of an executor.
type ending struct{ scheduler.Loss }

func (e *ending) Error() string { return e.Reason }

// ExecutorChanged implements Listener.
func (b *Backend) ExecutorChanged(update *protocol.ExecutorUpdate) {
	b.mu.Lock()
	defer b.mu.Unlock()
	id := update.Key.Name()
	e := b.executors[id]
	switch {
	case update.State.Ended():
		b.granted = 0 // from now on, only the executors that are there count
		if e != nil {
			e.end(&ending{scheduler.Loss{Reason: update.Reason, TasksToBlame: update.State == protocol.ExecutorState_EXITED}})
		}
	case e == nil && b.ctx.Err() == nil:
		e = &remoteExecutor{
			ExecutorUpdate: update, id: id, drafts: b.files.NewDrafts(), stages: map[*remoteStage]bool{},
			tasks: map[int64]*remoteStage{},
		}
		e.ctx, e.end = context.WithCancelCause(b.ctx)
		b.executors[id] = e
		b.running.Go(func() { b.follow(e) })
	}
}

// follow serves an executor until it is lost, and then tells the other executors, the manager and the scheduler.
func (b *Backend) follow(e *remoteExecutor) {
	defer e.end(nil)
	loss := b.explainLoss(e, b.serveExecutor(e))
	e.drafts.Close()
	b.tracker.ExecutorLost(e.id)
	b.mu.Lock()
	delete(b.executors, e.id)
	b.forgetBlocksLocked(e)
	b.tellAllLocked(&protocol.Message{Body: &protocol.Message_PeerLost{PeerLost: e.id}})
	b.mu.Unlock()
	if b.ctx.Err() != nil {
		return
	}
	b.manager.Kill(e.Key, loss.Reason)
	if e.registered {
		b.driver.ExecutorLost(e.id, loss)
	} else {
		b.env.Log.Infof("executor %s on %s did not register: %s", e.id, e.Host, loss.Reason)
	}
}

// serveExecutor connects to an executor and handles what it says. It returns why that ended.
func (b *Backend) serveExecutor(e *remoteExecutor) error {
	conn, err := b.dialer.Dial(e.ctx, e.Address, transport.Executor)
	if err != nil {
		return fmt.Errorf("the driver %w", err)
	}
	defer conn.Close()
	stream, err := protocol.NewExecutorClient(conn).Attach(e.ctx)
	if err != nil {
		return transport.ErrDisconnected
	}
	welcome, err := b.welcome(e.Key)
	if err != nil {
		return err
	}
	_ = stream.Send(welcome) // Recv reports a broken stream
	link := transport.NewLink(stream, transport.NewPulse(b.conf, conf.NetworkTimeout))
	link.CountAgainst(b.env.Memory)
	return link.Run(func(message *protocol.Message) { b.handle(e, link, message) })
}

// explainLoss says why an executor was lost. It waits briefly for the manager's account, since only the worker knows
// how a process died.
func (b *Backend) explainLoss(e *remoteExecutor, err error) scheduler.Loss {
	if known, ok := errors.AsType[*ending](err); ok {
		return known.Loss
	}
	closed := errors.Is(err, transport.ErrDisconnected)
	if closed && b.manager.Tracks(e.Key) {
		transport.Pause(e.ctx, conf.RemoveDelay.Get(b.conf))
	}
	if known, ok := errors.AsType[*ending](context.Cause(e.ctx)); ok {
		return known.Loss
	}
	return scheduler.Loss{Reason: err.Error(), TasksToBlame: true}
}

// welcome returns the driver's first message to an executor. It leaves out the settings that each machine has for
// itself.
func (b *Backend) welcome(key *protocol.ExecutorKey) (*protocol.Message, error) {
	settings := b.conf.All()
	maps.DeleteFunc(settings, func(key, value string) bool {
		return transport.IsSecuritySetting(key) || slices.Contains(transport.MachineSettings, key) ||
			protocol.Text(key+value) != key+value
	})
	dir, _ := os.Getwd() // without one, executors work in folders of their own
	zone, err := b.codec.Encode(nil, func(e *wire.Encoder) { e.Zone(b.zone) })
	return &protocol.Message{Payload: zone, Body: &protocol.Message_Welcome{Welcome: &protocol.Welcome{
		Key: key, Session: b.session, Settings: settings, Directory: []byte(dir),
		DirectoryStamp: fileservice.Stamp(dir), Files: b.given,
	}}}, err
}

func (b *Backend) handle(e *remoteExecutor, link *transport.Link, message *protocol.Message) {
	switch body := message.Body.(type) {
	case *protocol.Message_RegisterExecutor:
		b.register(e, link, body.RegisterExecutor)
	case *protocol.Message_TasksEnded:
		b.tasksEnded(e, body.TasksEnded.Reports, message.Payload)
	case *protocol.Message_TasksReturned:
		b.tasksReturned(e, body.TasksReturned.Ids)
	case *protocol.Message_BlockUpdate:
		b.updateBlock(e, body.BlockUpdate)
	case *protocol.Message_Output:
		b.print(message.OutputRoute, body.Output, message.Payload)
	case *protocol.Message_TypeNamed:
		b.types.LoadOrStore(body.TypeNamed, message.Payload)
	case *protocol.Message_Request:
		b.answer(e, link, body.Request, message.Payload)
	case *protocol.Message_Draining:
		b.driver.ExecutorDraining(e.id)
	case *protocol.Message_Transferred:
		b.driver.BlocksCopied(body.Transferred.Id, body.Transferred.Copied)
	case *protocol.Message_Leaving:
		link.Close(&ending{scheduler.Loss{Reason: body.Leaving}})
	}
}

func (b *Backend) register(e *remoteExecutor, link *transport.Link, registration *protocol.RegisterExecutor) {
	b.mu.Lock()
	e.link, e.registered = link, true
	b.mu.Unlock()
	info := event.ExecutorInfo{
		ID: e.id, Host: e.Host, Address: e.Address, Cores: int(registration.Cores), Memory: registration.Memory,
	}
	if e.WorkerUiUrl != "" {
		info.LogURLs = map[string]string{}
		for _, name := range []string{"stdout", "stderr"} {
			info.LogURLs[name] = e.WorkerUiUrl + "/logPage/?" +
				url.Values{"appId": {e.Key.AppId}, "executorId": {e.id}, "logType": {name}}.Encode()
		}
	}
	b.manager.Registered(e.Key)
	b.driver.ExecutorAdded(info)
}

func (b *Backend) print(route string, stream protocol.Stream, lines []byte) {
	to, stderr := b.env.Streams(route)
	if stream == protocol.Stream_STDERR {
		to = stderr
	}
	b.printing.Lock()
	defer b.printing.Unlock()
	_, _ = to.Write(lines) // as with fmt.Print, a broken stream fails nothing
}
