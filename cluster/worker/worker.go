package worker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/account"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// Options say what a worker offers, and to whom.
type Options struct {
	Masters  []string // each host:port
	Host     string   // where executors listen; loopback if empty
	Cores    int
	Memory   int64
	WorkDir  string
	Security transport.Security
	Log      *event.Logger
}

// Worker is Spark's Worker. It is safe for concurrent use.
type Worker struct {
	Options
	conf       *conf.Conf
	id         string
	command    []string
	registered chan struct{} // closed by the first registration
	running    sync.WaitGroup

	mu                            sync.Mutex
	uiURL, masterURL, masterUIURL string
	advertised                    string
	link                          *transport.Link     // nil while there is no master
	unsent                        []*protocol.Message // Updates made while there was no master, to be sent to the next.
	processes                     map[string]*process
	finished                      []ExecutorInfo
	draining                      bool

	// By driver. They are never written to disk, since settings may hold secrets.
	bundles      map[string][]byte
	drivers      map[string]*driverProcess // By the path of the attempt.
	endedDrivers []*protocol.DriverAttempt
}

// New checks the options and makes the work folder.
func New(c *conf.Conf, options Options) (w *Worker, err error) {
	options.Host = cmp.Or(options.Host, transport.Loopback)
	if err := options.Security.CheckHost(options.Host); err != nil {
		return nil, err
	}
	options.WorkDir, err = filepath.Abs(options.WorkDir)
	if err != nil {
		return nil, fmt.Errorf("cannot make the work folder: %w", err)
	}
	w = &Worker{
		Options: options, conf: c, command: strings.Fields(conf.ExecutorCommand.Get(c)), advertised: options.Host,
		id: fmt.Sprintf("worker-%s-%s-%s",
			time.Now().Format("20060102150405"), options.Host, strings.ToLower(rand.Text()[:6])),
		registered: make(chan struct{}), processes: map[string]*process{},
		bundles: map[string][]byte{}, drivers: map[string]*driverProcess{},
	}
	if err := w.makeFolder(w.WorkDir); err != nil {
		return nil, fmt.Errorf("cannot make the work folder: %w", err)
	}
	for _, root := range conf.LocalDir.Get(c) {
		if err := w.checkFolder(root); err != nil && !errors.Is(err, os.ErrNotExist) {
			return nil, fmt.Errorf("%s: %w", conf.LocalDir.Key, err)
		}
	}
	if len(w.command) == 0 {
		binary, err := os.Executable()
		if err != nil {
			return nil, fmt.Errorf("cannot find ferro's own binary; set %s: %w", conf.ExecutorCommand.Key, err)
		}
		w.command = []string{binary, "executor"}
	}
	return w, nil
}

// makeFolder makes a private folder, or checks the one that is already there.
func (w *Worker) makeFolder(path string) error {
	if err := os.MkdirAll(path, 0o700); err != nil {
		return err
	}
	return w.checkFolder(path)
}

// checkFolder refuses a folder in which another account could replace an executor's plugins or capture its logs.
func (w *Worker) checkFolder(path string) error {
	if err := account.CheckFolder(path); err != nil && !w.Security.Insecure {
		return fmt.Errorf("%s is not safe for executors' code and logs: %w; choose a folder of your own", path, err)
	}
	return nil
}

// SetUIURL names the worker's web page. Call it before Run.
func (w *Worker) SetUIURL(url string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.uiURL = url
}

// Registered is closed once a master has accepted the worker.
func (w *Worker) Registered() <-chan struct{} { return w.registered }

// Run serves a master until ctx ends, and then ends its executors.
// While no master answers it keeps them and tries again. It fails only if, at the start, every master is of the wrong
// kind or has another secret.
func (w *Worker) Run(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer w.running.Wait()
	defer cancel()
	defer w.killAll("its worker is stopping")
	w.running.Go(func() { w.keepTidy(ctx) })
	dialer := transport.NewDialer(w.conf, w.Security)
	announce := sync.OnceFunc(func() { close(w.registered) })
	everJoined, complaint := false, ""
	for failures := 0; ; failures++ {
		joined, err := dialer.Join(ctx, w.Masters, w.registration)
		switch {
		case err == nil:
			everJoined, complaint, failures = true, "", 0
			announce()
			w.serve(ctx, dialer, joined)
		case ctx.Err() != nil:
		case !everJoined && transport.IsPermanent(err):
			return err
		case err.Error() != complaint:
			complaint = err.Error()
			w.Log.Warnf("%s; still trying", complaint)
		}
		if transport.HasStandby(err) {
			failures = 0
		}
		if !transport.Pause(ctx, transport.Backoff(failures)) {
			return nil
		}
	}
}

func (w *Worker) registration(conn *transport.Conn) *protocol.Message {
	w.mu.Lock()
	defer w.mu.Unlock()
	host := net.ParseIP(w.Host)
	if host.IsUnspecified() {
		w.advertised = conn.LocalHost()
	} else if host.IsLoopback() && !net.ParseIP(conn.LocalHost()).IsLoopback() {
		w.Log.Warnf("executors will listen on %s, where only this machine reaches them; for others, give --host %s",
			w.Host, conn.LocalHost())
	}
	registration := &protocol.RegisterWorker{
		Id: w.id, Host: w.advertised, Cores: int32(w.Cores), Memory: w.Memory, UiUrl: w.uiURL, Draining: w.draining,
		Drivers: slices.Clone(w.endedDrivers), Bundles: slices.Sorted(maps.Keys(w.bundles)),
	}
	for _, d := range w.drivers {
		registration.Drivers = append(registration.Drivers, d.attempt)
	}
	for _, p := range w.processes {
		registration.Executors = append(registration.Executors, &protocol.RunningExecutor{
			Key: p.launch.Key, Cores: p.launch.Cores, Memory: p.info.Memory, Address: p.address,
		})
	}
	return &protocol.Message{Body: &protocol.Message_RegisterWorker{RegisterWorker: registration}}
}

var errStopping = errors.New("the worker is stopping")

func (w *Worker) serve(ctx context.Context, dialer transport.Dialer, joined *transport.Membership) {
	defer joined.Close()
	pulse := transport.NewPulse(w.conf, conf.WorkerTimeout)
	link := transport.NewLink(joined.Stream, pulse)
	dialer.CloseOnSuccession(link, joined, w.Masters, pulse)
	defer context.AfterFunc(ctx, func() { link.Close(errStopping) })()
	w.setMaster(link, "spark://"+joined.Address, joined.Answer.GetRegisteredWorker().GetMasterUiUrl())
	defer w.setMaster(nil, "", "")
	w.Log.Infof("registered with spark://%s as %s", joined.Address, w.id)
	w.returnBundles(link)
	err := link.Run(func(message *protocol.Message) {
		switch body := message.Body.(type) {
		case *protocol.Message_LaunchExecutor:
			w.launch(body.LaunchExecutor)
		case *protocol.Message_KillExecutor:
			w.mu.Lock()
			defer w.mu.Unlock()
			if p := w.processes[body.KillExecutor.Key.Path()]; p != nil {
				p.kill(errors.New(body.KillExecutor.Reason))
			}
		default:
			w.aboutDrivers(link, message)
		}
	})
	if ctx.Err() == nil {
		w.Log.Warnf("lost the master: %v", err)
	}
}

func (w *Worker) setMaster(link *transport.Link, url, uiURL string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.link, w.masterURL, w.masterUIURL = link, url, uiURL
	unsent := w.unsent
	w.unsent = nil
	for _, message := range unsent {
		w.tellMasterLocked(message)
	}
}

func (w *Worker) tellMasterLocked(message *protocol.Message) {
	if w.link == nil {
		w.unsent = append(w.unsent, message)
	} else {
		w.link.Send(message)
	}
}

func (w *Worker) killAll(reason string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.processes {
		p.kill(errors.New(reason))
	}
	for _, d := range w.drivers {
		d.stop(errors.New(reason))
	}
}

func (w *Worker) sortedProcesses() (sorted []*process) {
	for _, path := range slices.Sorted(maps.Keys(w.processes)) {
		sorted = append(sorted, w.processes[path])
	}
	return sorted
}
