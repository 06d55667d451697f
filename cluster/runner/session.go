package runner

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/ferro/ferro/cluster/blocks"
	"github.com/ferro/ferro/cluster/fileservice"
	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/swarm"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
	"github.com/ferro/ferro/core/executor"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/memory"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/shuffle"
	"github.com/ferro/ferro/core/storage"
	"github.com/ferro/ferro/core/wire"
)

// session is the state of an executor once its driver has attached. With process, it is Spark's
// CoarseGrainedExecutorBackend.
type session struct {
	link     *transport.Link
	driver   *transport.Caller
	codec    *wire.Codec
	env      *compute.Env
	executor *executor.Executor
	blocks   *blocks.Server
	peers    *blocks.Client
	copies   *swarm.Copies
	epochs   epochs
	streams  []*capture
	reports  reports

	drainTimeout time.Duration
	// given waits for the files of --files, and returns their paths by base name.
	given func() (map[string]string, error)

	stages map[int64]*stage // only for the goroutine that handles messages
}

func newSession(p *process, stream transport.Stream, first *protocol.Message) (*session, error) {
	welcome, launch := first.GetWelcome(), &p.launch
	values := map[string]string{}
	maps.Copy(values, welcome.Settings)
	maps.Copy(values, launch.Settings)
	settings, err := conf.FromMap(values)
	if err != nil {
		return nil, err
	}
	s := &session{
		link: transport.NewLink(stream, transport.NewPulse(settings, conf.NetworkTimeout)), stages: map[int64]*stage{},
	}
	s.driver, s.drainTimeout = transport.NewCaller(s.link), conf.DrainTimeout.Get(settings)
	s.env = s.newEnv(settings, launch)
	s.env.Guard, s.env.IsMarking = p.Guard, p.IsMarking
	s.link.CountAgainst(s.env.Memory)
	s.streams, err = captureStreams(s.env.Stdout, s.env.Stderr)
	if err != nil {
		return nil, err
	}
	code := p.NewCode(wire.Host{
		Conf: settings, Log: s.env.Log, Ask: s.askCode, Scratch: launch.Scratch[0], FilePath: s.filePath,
	})
	s.codec = wire.NewCodec(code, nil)
	s.copies = &swarm.Copies{Ask: s.driver.Start, Folder: launch.Scratch[0], Log: s.env.Log}
	s.blocks = &blocks.Server{Session: welcome.Session, Env: s.env, Codec: s.codec, Copies: s.copies}
	s.peers = blocks.NewClient(settings, launch.Security, s.blocks, s.driver)
	s.env.Fetcher, s.env.Peers, s.copies.ReadPeer = s.peers, s.peers, s.peers.ReadCopy
	s.executor = executor.New(welcome.Key.Name(), launch.Advertised, launch.Cores/conf.TaskCPUs.Get(settings), s)
	if err := s.codec.Decode(s.link.Context(), first.Payload, nil,
		func(d *wire.Decoder) { setLocalZone(d.Zone()) }); err != nil {
		return nil, err
	}
	if err := s.settle(welcome, filepath.Join(launch.Scratch[0], "files")); err != nil {
		return nil, err
	}
	batch.SetDirectory(typeDirectory{s})
	memory.Pace(launch.Memory)
	if os.Getenv("GOMAXPROCS") == "" {
		// One more than its cores, so that blocks are served and messages read while every task computes.
		runtime.GOMAXPROCS(min(runtime.GOMAXPROCS(0), launch.Cores+1))
	}
	s.link.Send(&protocol.Message{Body: &protocol.Message_RegisterExecutor{
		RegisterExecutor: &protocol.RegisterExecutor{Cores: int32(launch.Cores), Memory: launch.Memory},
	}})
	return s, nil
}

func (s *session) newEnv(settings *conf.Conf, launch *transport.Launch) *compute.Env {
	manager := memory.NewManager(launch.Memory, launch.Cores/conf.TaskCPUs.Get(settings))
	env := &compute.Env{
		Memory: manager, Store: storage.NewStore(manager, launch.Scratch, s.reportBlock), Outputs: shuffle.NewOutputs(),
		Files:  files.New(rdd.FileSettings(settings)),
		Stdout: routedOutput{link: s.link}.Stdout(), Stderr: routedOutput{link: s.link}.Stderr(),
		OutputOf: func(route string) compute.Output { return routedOutput{s.link, route} },
	}
	env.MeasuresCPU = conf.MeasureCPU.Get(settings)
	env.MaxInlineShuffle = conf.MaxInlineShuffle.Get(settings)
	level, _ := event.ParseLevel(conf.LogLevel.Get(settings)) // it was checked when it was set
	env.Log = event.NewLogger(io.MultiWriter(env.Stderr, os.Stderr), level)
	return env
}

// setLocalZone stores one word. The goroutines that call time.Now meanwhile, for timeouts, do not mind which zone they
// get.
//
//go:norace
//go:noinline
func setLocalZone(zone *time.Location) { time.Local = zone }

// settle changes to the driver's working folder if this machine has that very folder, and else to dir. It also
// prepares to fetch the files of --files there.
func (s *session) settle(welcome *protocol.Welcome, dir string) error {
	s.env.Files.Local = fileservice.NewFS(s.driver)
	s.given = sync.OnceValues(func() (map[string]string, error) {
		return fileservice.Receive(s.link.Context(), s.copies, welcome.Files, dir)
	})
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	if home := string(welcome.Directory); fileservice.Sees(home, welcome.DirectoryStamp) && os.Chdir(home) == nil {
		return nil
	}
	return os.Chdir(dir)
}

func (s *session) filePath(name string) (string, error) {
	paths, err := s.given()
	if err == nil && paths[name] == "" {
		err = fmt.Errorf("no file named %q was given with --files", name)
	}
	return paths[name], err
}

func (s *session) askCode(ctx context.Context, question []byte) ([]byte, error) {
	return s.copies.Bytes(ctx, &protocol.Content{Kind: &protocol.Content_Code{Code: question}})
}

func (s *session) run() error {
	return s.link.Run(func(message *protocol.Message) {
		switch body := message.Body.(type) {
		case *protocol.Message_Stage:
			s.stages[body.Stage.Key] = newStage(s, body.Stage, message.Payload)
		case *protocol.Message_LaunchTasks:
			s.launch(body.LaunchTasks.Tasks)
		case *protocol.Message_RecallTasks:
			s.returnQueued()
		case *protocol.Message_KillTask:
			s.executor.Kill(body.KillTask.Id, body.KillTask.Reason)
		case *protocol.Message_ReleaseStage:
			delete(s.stages, body.ReleaseStage)
		case *protocol.Message_ReleaseShuffle:
			s.env.Outputs.Release(int(body.ReleaseShuffle))
			s.peers.ReleaseShuffle(int(body.ReleaseShuffle))
		case *protocol.Message_Uncache:
			s.epochs.advance(s.env.Store, int(body.Uncache.Rdd), int(body.Uncache.Epoch))
		case *protocol.Message_ReleaseShared:
			s.codec.Release(body.ReleaseShared)
			s.copies.Release(body.ReleaseShared)
		case *protocol.Message_PeerLost:
			s.peers.PeerLost(body.PeerLost)
		case *protocol.Message_Transfer:
			go s.copyBlocks(s.link.Context(), body.Transfer)
		case *protocol.Message_Reply:
			s.driver.Deliver(message)
		}
	})
}

// leave tells the driver, so that it blames no task, and ends the tasks, so that they leave no command running.
func (s *session) leave(reason error) {
	s.sendReports()
	s.link.Send(&protocol.Message{Body: &protocol.Message_Leaving{Leaving: protocol.Text(reason.Error())}})
	transport.Pause(s.link.Context(), farewellTime)
	s.link.Close(reason)
	s.executor.Stop()
}

// output passes what tasks print to the driver, ahead of their outcomes.
type output struct {
	routedOutput
	stream protocol.Stream
}

// routedOutput sends what tasks print to the driver, which knows where the route leads. The route may be empty.
type routedOutput struct {
	link  *transport.Link
	route string
}

func (r routedOutput) Stdout() io.Writer { return output{r, protocol.Stream_STDOUT} }

func (r routedOutput) Stderr() io.Writer { return output{r, protocol.Stream_STDERR} }

func (o output) Write(p []byte) (int, error) {
	o.link.Throttle()
	o.link.Send(&protocol.Message{
		Payload: slices.Clone(p), OutputRoute: o.route, Body: &protocol.Message_Output{Output: o.stream},
	})
	return len(p), nil
}
