package backend

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// farewellTimeout is how long an exit waits for the master to hear of it.
const farewellTimeout = 2 * time.Second

// standaloneAppClient is Spark's StandaloneAppClient, and the Manager for spark:// URLs. It registers the application
// with a master, passes on news of executors, and registers again if the master is lost.
type standaloneAppClient struct {
	masters       []string
	dialer        transport.Dialer
	pulse         transport.Pulse
	log           *event.Logger
	leaderTimeout time.Duration

	application *protocol.Application
	listener    Listener
	granted     int
	stop        context.CancelFunc
	done        chan struct{}
	exitStatus  atomic.Int32
	isStopping  atomic.Bool

	mu           sync.Mutex
	link         *transport.Link // nil while there is no master
	appID        string          // of the latest registration
	activity     *protocol.Activity
	reported     time.Time        // when the activity was
	demand       *protocol.Demand // nil until Resize
	nextExecutor int32
	// verdicts has an entry for each live executor: the last message in which the driver said that it has registered or
	// must be killed, or nil. A new leader needs that message again.
	verdicts map[int32]*protocol.Message
}

func newStandaloneAppClient(
	c *conf.Conf, masters []string, security transport.Security, log *event.Logger,
) *standaloneAppClient {
	return &standaloneAppClient{
		masters: masters, dialer: transport.NewDialer(c, security),
		pulse: transport.NewPulse(c, conf.NetworkTimeout), log: log,
		leaderTimeout: conf.LeaderTimeout.Get(c), verdicts: map[int32]*protocol.Message{},
	}
}

func (s *standaloneAppClient) Start(
	ctx context.Context, application *protocol.Application, listener Listener,
) (string, error) {
	s.application, s.listener = application, listener
	joined, err := s.dialer.FirstJoin(ctx, s.masters, s.registration, s.leaderTimeout, s.log)
	if err != nil {
		return "", err
	}
	if reason := joined.Answer.GetApplicationRemoved(); reason != "" {
		joined.Close()
		return "", fmt.Errorf("the master refused the application: %s", reason)
	}
	registered := joined.Answer.GetRegisteredApplication()
	s.granted, s.done = int(registered.GetCores()), make(chan struct{})
	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	go s.follow(ctx, joined, s.connect(joined))
	return registered.GetId(), nil
}

func (s *standaloneAppClient) registration(*transport.Conn) *protocol.Message {
	application := proto.CloneOf(s.application)
	s.mu.Lock()
	defer s.mu.Unlock()
	application.Id, application.FirstExecutorId, application.Demand = s.appID, s.nextExecutor, s.demand
	return &protocol.Message{Body: &protocol.Message_RegisterApplication{RegisterApplication: application}}
}

// follow listens to the master. When that is lost the executors carry on, and the application registers again.
func (s *standaloneAppClient) follow(ctx context.Context, joined *transport.Membership, link *transport.Link) {
	defer close(s.done)
	for {
		err := s.listen(ctx, joined, link)
		if ctx.Err() != nil || s.isStopping.Load() || errors.Is(err, errRemoved) {
			return
		}
		s.log.Warnf("lost the master at %s (%v); running executors carry on while the driver looks for one",
			joined.Address, err)
		for failures := 0; err != nil; failures++ {
			if transport.HasStandby(err) {
				failures = 0
			}
			if !transport.Pause(ctx, transport.Backoff(failures)) {
				return
			}
			joined, err = s.dialer.Join(ctx, s.masters, s.registration)
			if err != nil {
				s.listener.Waiting("the master is gone: " + strings.ReplaceAll(err.Error(), "\n", "; "))
			}
		}
		if reason := joined.Answer.GetApplicationRemoved(); reason != "" {
			joined.Close()
			s.listener.Evicted(fmt.Errorf("%w: %s", errRemoved, reason))
			return
		}
		link = s.connect(joined)
		s.listener.Waiting("")
		s.log.Warnf("registered again with the master at %s, as %s",
			joined.Address, joined.Answer.GetRegisteredApplication().GetId())
	}
}

var errRemoved = errors.New("the master ended the application")

func (s *standaloneAppClient) connect(joined *transport.Membership) *transport.Link {
	link := transport.NewLink(joined.Stream, s.pulse)
	s.setLink(link, joined.Answer.GetRegisteredApplication().GetId())
	return link
}

func (s *standaloneAppClient) listen(ctx context.Context, joined *transport.Membership, link *transport.Link) error {
	defer joined.Close()
	defer context.AfterFunc(ctx, func() { link.Close(ctx.Err()) })()
	s.dialer.CloseOnSuccession(link, joined, s.masters, s.pulse)
	defer s.setLink(nil, joined.Answer.GetRegisteredApplication().GetId())
	defer s.listener.Contended(false)
	return link.Run(func(message *protocol.Message) {
		if s.isStopping.Load() {
			return
		}
		switch body := message.Body.(type) {
		case *protocol.Message_ExecutorUpdate:
			if s.isNews(body.ExecutorUpdate) {
				s.listener.ExecutorChanged(body.ExecutorUpdate)
			}
		case *protocol.Message_Waiting:
			s.listener.Waiting(body.Waiting)
		case *protocol.Message_Contention:
			s.listener.Contended(body.Contention.OthersWaiting)
		case *protocol.Message_ApplicationRemoved:
			s.listener.Evicted(fmt.Errorf("%w: %s", errRemoved, body.ApplicationRemoved))
			link.Close(errRemoved)
		}
	})
}

// isNews reports whether the listener has yet to hear of an update. A new leader announces the running executors
// again; for those, isNews repeats the driver's verdict to it instead.
func (s *standaloneAppClient) isNews(update *protocol.ExecutorUpdate) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	id := update.Key.GetId()
	s.nextExecutor = max(s.nextExecutor, id+1)
	switch verdict, known := s.verdicts[id]; {
	case update.State.Ended():
		delete(s.verdicts, id)
	case !known:
		s.verdicts[id] = nil
	case verdict != nil:
		s.link.Send(verdict)
		return false
	default:
		return false
	}
	return true
}

func (s *standaloneAppClient) setLink(link *transport.Link, appID string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if appID != s.appID {
		clear(s.verdicts)
	}
	s.link, s.appID = link, appID
	s.sendActivityLocked()
	s.sendDemandLocked()
}

func (s *standaloneAppClient) GrantedCores() int { return s.granted }

func (s *standaloneAppClient) Tracks(key *protocol.ExecutorKey) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return key.AppId == s.appID && s.link != nil
}

func (s *standaloneAppClient) Registered(key *protocol.ExecutorKey) {
	s.sendVerdict(key, &protocol.Message{Body: &protocol.Message_ExecutorRegistered{ExecutorRegistered: key}})
}

func (s *standaloneAppClient) Kill(key *protocol.ExecutorKey, reason string) {
	s.sendVerdict(key, &protocol.Message{
		Body: &protocol.Message_KillExecutor{KillExecutor: &protocol.KillExecutor{Key: key, Reason: protocol.Text(reason)}},
	})
}

// sendVerdict tells the master that an executor has registered or must be killed, and remembers that for a later
// leader. It ignores an executor from before the application registered under its present id.
func (s *standaloneAppClient) sendVerdict(key *protocol.ExecutorKey, verdict *protocol.Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if key.AppId != s.appID {
		return
	}
	if last, known := s.verdicts[key.Id]; known && last.GetKillExecutor() == nil {
		s.verdicts[key.Id] = verdict
	}
	if s.link != nil {
		s.link.Send(verdict)
	}
}

func (s *standaloneAppClient) Report(activity *protocol.Activity) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.activity, s.reported = activity, time.Now()
	s.sendActivityLocked()
}

func (s *standaloneAppClient) sendActivityLocked() {
	if s.link != nil && s.activity != nil {
		activity := proto.CloneOf(s.activity)
		activity.IdleMillis += time.Since(s.reported).Milliseconds()
		s.link.Send(&protocol.Message{Body: &protocol.Message_Activity{Activity: activity}})
	}
}

func (s *standaloneAppClient) Resize(executors int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.demand = &protocol.Demand{Executors: int32(min(max(executors, -1), math.MaxInt32))}
	s.sendDemandLocked()
}

func (s *standaloneAppClient) sendDemandLocked() {
	if s.link != nil && s.demand != nil {
		s.link.Send(&protocol.Message{Body: &protocol.Message_Demand{Demand: s.demand}})
	}
}

func (s *standaloneAppClient) SetExitStatus(status int) { s.exitStatus.Store(int32(status)) }

// Stop tells the master how the application ended. The master then closes the connection, which shows that it heard.
func (s *standaloneAppClient) Stop() {
	s.isStopping.Store(true)
	s.mu.Lock()
	link := s.link
	s.mu.Unlock()
	if link != nil {
		link.Send(&protocol.Message{Body: &protocol.Message_ApplicationEnded{ApplicationEnded: s.exitStatus.Load()}})
		transport.Pause(link.Context(), farewellTimeout)
	}
	s.stop()
	<-s.done
}
