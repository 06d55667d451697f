package worker

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

const (
	// killGrace is how long an executor has to leave by itself.
	killGrace         = time.Second
	retainedExecutors = 1000
)

// process is one executor. Its info, signal and address are guarded by the worker's mutex.
type process struct {
	launch  *protocol.LaunchExecutor
	dir     string
	ctx     context.Context
	kill    context.CancelCauseFunc
	info    ExecutorInfo
	ended   chan struct{}
	signal  func(os.Signal) error // nil until it has started
	address string                // empty until it listens
}

func (w *Worker) launch(launch *protocol.LaunchExecutor) {
	key := launch.Key
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.processes[key.Path()] != nil {
		return
	}
	if cores, memory := w.usedLocked(); cores+int(launch.Cores) > w.Cores ||
		memory+launch.Application.GetExecutorMemory() > w.Memory {
		refusal := &protocol.ExecutorUpdate{
			Key: key, State: protocol.ExecutorState_FAILED, Reason: "its worker has no room for it",
		}
		w.Log.Warnf("refused executor %s: %s", key.Path(), refusal.Reason)
		w.tellMasterLocked(&protocol.Message{Body: &protocol.Message_ExecutorUpdate{ExecutorUpdate: refusal}})
		return
	}
	p := &process{
		launch: launch, dir: filepath.Join(w.WorkDir, filepath.Base(key.GetAppId()), key.Name()), ended: make(chan struct{}),
	}
	p.ctx, p.kill = context.WithCancelCause(context.Background())
	p.info = ExecutorInfo{
		ID: key.Name(), AppID: key.GetAppId(), AppName: launch.Application.GetName(), User: launch.Application.GetUser(),
		State: protocol.ExecutorState_LAUNCHING.String(), Cores: int(launch.Cores),
		Memory:  launch.Application.GetExecutorMemory(),
		Started: time.Now(), Stdout: filepath.Join(p.dir, "stdout"), Stderr: filepath.Join(p.dir, "stderr"),
	}
	w.processes[key.Path()] = p
	if w.draining {
		p.kill(errDraining)
	}
	spec := transport.Launch{
		AppID: key.GetAppId(), ID: key.GetId(), Host: w.Host, Advertised: w.advertised,
		Cores: p.info.Cores, Memory: p.info.Memory, Settings: w.machineSettings(), Security: w.Security,
	}
	w.running.Go(func() { w.report(p, w.supervise(p, spec)) })
}

func (w *Worker) machineSettings() map[string]string {
	settings := map[string]string{}
	for _, key := range transport.MachineSettings {
		if value, set := w.conf.All()[key]; set {
			settings[key] = value
		}
	}
	return settings
}

// supervise runs an executor, and returns how it ended once nothing is left of it but its logs.
func (w *Worker) supervise(p *process, spec transport.Launch) *protocol.ExecutorUpdate {
	scratch, err := w.makeScratch()
	defer scratch.remove()
	var exit *os.ProcessState
	if err == nil {
		spec.Scratch = scratch.paths()
		exit, err = w.execute(p, spec)
	}
	switch {
	case p.ctx.Err() != nil:
		return &protocol.ExecutorUpdate{State: protocol.ExecutorState_KILLED, Reason: context.Cause(p.ctx).Error()}
	case err != nil:
		return &protocol.ExecutorUpdate{
			State: protocol.ExecutorState_FAILED, Reason: "it could not be started: " + err.Error(),
		}
	}
	return &protocol.ExecutorUpdate{
		State: protocol.ExecutorState_EXITED, Reason: describeExit(exit, filepath.Join(p.dir, "stderr")),
	}
}

func (w *Worker) execute(p *process, spec transport.Launch) (*os.ProcessState, error) {
	for _, dir := range []string{filepath.Dir(p.dir), p.dir} {
		if err := w.makeFolder(dir); err != nil {
			return nil, err
		}
	}
	stdout, outErr := createLog(p.info.Stdout)
	stderr, errErr := createLog(p.info.Stderr)
	defer stdout.Close()
	defer stderr.Close()
	if err := errors.Join(outErr, errErr); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(p.ctx, w.command[0], w.command[1:]...)
	cmd.Env, cmd.Stderr = environment(p.launch.Application.GetExecutorEnv()), stderr
	// A group of its own keeps the terminal's Ctrl-C from it, and lets its children be ended with it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	printed, printer := io.Pipe()
	cmd.Stdout, cmd.Cancel, cmd.WaitDelay = printer, input.Close, killGrace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w.mu.Lock()
	p.info.PID, p.signal = cmd.Process.Pid, cmd.Process.Signal
	w.mu.Unlock()
	_ = json.NewEncoder(input).Encode(spec) // if it has died already, Wait says how
	copied := make(chan struct{})
	go func() {
		defer close(copied)
		w.follow(p, printed, stdout)
	}()
	_ = cmd.Wait()                                      // ProcessState has all that matters
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // usually there is nobody left
	printer.Close()
	<-copied
	return cmd.ProcessState, nil
}

func createLog(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

// environment is the worker's own, less the secret, plus the application's spark.executorEnv variables.
func environment(extra map[string]string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, transport.SecretVariable+"=")
	})
	for name, value := range extra {
		env = append(env, name+"="+value)
	}
	return env
}

// follow copies an executor's output to its log, and reports the address that it announces there.
func (w *Worker) follow(p *process, printed io.Reader, log io.Writer) {
	timeout := conf.WorkerTimeout.Get(w.conf)
	late := time.AfterFunc(timeout, func() { p.kill(fmt.Errorf("it did not start to listen in %v", timeout)) })
	defer late.Stop()
	lines := bufio.NewReader(printed)
	for {
		line, err := lines.ReadString('\n')
		_, _ = io.WriteString(log, line) // a full disk must not stop the executor
		if err != nil {
			return
		}
		if address, ok := strings.CutPrefix(line, transport.Listening); ok {
			late.Stop()
			w.report(p, &protocol.ExecutorUpdate{State: protocol.ExecutorState_RUNNING, Address: strings.TrimSpace(address)})
			break
		}
	}
	if _, err := io.Copy(log, lines); err != nil {
		_, _ = io.Copy(io.Discard, lines)
	}
}

func (w *Worker) report(p *process, update *protocol.ExecutorUpdate) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.draining && update.State == protocol.ExecutorState_EXITED { // so that no task is blamed
		update.State, update.Reason = protocol.ExecutorState_KILLED, fmt.Sprintf("%v, and %s", errDraining, update.Reason)
	}
	update.Key, update.Reason = p.launch.Key, protocol.Text(update.Reason)
	w.Log.Infof("executor %s is %s: %s%s", update.Key.Path(), update.State, update.Address, update.Reason)
	p.info.State, p.info.Reason, p.address = update.State.String(), update.Reason, update.Address
	if update.State.Ended() {
		p.info.Ended = time.Now()
		delete(w.processes, update.Key.Path())
		close(p.ended)
		w.finished = append(w.finished[max(len(w.finished)+1-retainedExecutors, 0):], p.info)
	}
	w.tellMasterLocked(&protocol.Message{Body: &protocol.Message_ExecutorUpdate{ExecutorUpdate: update}})
}
