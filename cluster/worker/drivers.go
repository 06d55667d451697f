package worker

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/ferro/ferro/cluster/protocol"
	"github.com/ferro/ferro/cluster/transport"
)

const (
	// DriverGrace is how long a driver that is stopped has to cancel its jobs and undo its saves.
	DriverGrace = 10 * time.Second
	// retainedDrivers is how many ended attempts a worker repeats to each master. A leader may have died before it
	// stored their end, and the next would take them for lost.
	retainedDrivers = 200
)

// driverProcess is one attempt of a submitted driver.
type driverProcess struct {
	attempt *protocol.DriverAttempt // As last reported. It is replaced and never changed, under the worker's mutex.
	dir     string
	ctx     context.Context
	stop    context.CancelCauseFunc
	ended   chan struct{}
}

func (w *Worker) attemptDir(driverID string, attempt int32) string {
	return filepath.Join(w.WorkDir, filepath.Base(driverID), strconv.Itoa(int(attempt)))
}

// driverLog has a driver's standard output and error, in the order in which they were written.
const driverLog = "stdout"

// aboutDrivers takes a master's message about submitted drivers.
func (w *Worker) aboutDrivers(link *transport.Link, message *protocol.Message) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch body := message.Body.(type) {
	case *protocol.Message_KeepBundle:
		w.bundles[body.KeepBundle] = message.Payload
	case *protocol.Message_DropBundle:
		delete(w.bundles, body.DropBundle)
	case *protocol.Message_LaunchDriver:
		w.launchDriverLocked(body.LaunchDriver)
	case *protocol.Message_StopDriver:
		if d := w.drivers[body.StopDriver.Path()]; d != nil {
			d.stop(errors.New("the master had it stopped"))
		}
	case *protocol.Message_ReadLog:
		w.running.Go(func() { link.Send(w.readLog(body.ReadLog)) })
	}
}

// returnBundles gives a master the bundles that the worker keeps, since a new leader has none.
func (w *Worker) returnBundles(link *transport.Link) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, bundle := range w.bundles {
		link.Send(&protocol.Message{Payload: bundle, Body: &protocol.Message_KeepBundle{KeepBundle: id}})
	}
}

func (w *Worker) runsDriver(id string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, d := range w.drivers {
		if d.attempt.Submission.GetId() == id {
			return true
		}
	}
	return false
}

func (w *Worker) launchDriverLocked(attempt *protocol.DriverAttempt) {
	if w.drivers[attempt.Path()] != nil {
		return
	}
	id := attempt.Submission.GetId()
	d := &driverProcess{attempt: attempt, dir: w.attemptDir(id, attempt.Number), ended: make(chan struct{})}
	d.ctx, d.stop = context.WithCancelCause(context.Background())
	w.drivers[attempt.Path()] = d
	if w.draining {
		d.stop(errDraining)
	}
	launch := transport.DriverLaunch{
		ID: attempt.Path(), Masters: w.Masters, Settings: w.machineSettings(), Security: w.Security,
		Bundle: w.bundles[id],
	}
	w.running.Go(func() {
		state, reason := w.superviseDriver(d, launch)
		w.reportDriver(d, state, reason)
	})
}

// superviseDriver runs an attempt, and returns how it ended.
func (w *Worker) superviseDriver(d *driverProcess, launch transport.DriverLaunch) (protocol.AttemptState, string) {
	scratch, err := w.makeScratch()
	defer scratch.remove()
	launch.Scratch = scratch.paths()
	folder := filepath.Join(d.dir, "files")
	for _, dir := range []string{filepath.Dir(d.dir), d.dir, folder} {
		err = errors.Join(err, w.makeFolder(dir))
	}
	var exit *os.ProcessState
	if err == nil {
		exit, err = w.executeDriver(d, launch, folder)
	}
	note := ""
	if HoldsFiles(folder) {
		note = "; the files that it wrote to relative paths are on its worker, in " + folder
	} else {
		_ = os.RemoveAll(folder) // What stays is swept later.
	}
	switch {
	case err == nil && exit.Success():
		return protocol.AttemptState_ATTEMPT_FINISHED, describeStatus(exit) + note
	case d.ctx.Err() != nil:
		return protocol.AttemptState_ATTEMPT_LOST, context.Cause(d.ctx).Error() + note
	case err != nil:
		return protocol.AttemptState_ATTEMPT_FAILED, "it could not be started: " + err.Error()
	case exit.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL:
		return protocol.AttemptState_ATTEMPT_LOST, describeStatus(exit) + note
	}
	return protocol.AttemptState_ATTEMPT_FAILED, describeStatus(exit) + note
}

// HoldsFiles reports whether there is more in a driver's working folder than the links to its --files.
func HoldsFiles(folder string) (found bool) {
	_ = filepath.WalkDir(folder, func(_ string, entry fs.DirEntry, err error) error {
		found = err == nil && entry.Type().IsRegular()
		if found {
			return filepath.SkipAll
		}
		return nil
	})
	return found
}

// executeDriver returns an error if the process did not get as far as its script, and said why.
func (w *Worker) executeDriver(
	d *driverProcess, launch transport.DriverLaunch, folder string,
) (*os.ProcessState, error) {
	binary, binaryErr := os.Executable()
	log, logErr := createLog(filepath.Join(d.dir, driverLog))
	launchOut, launchIn, launchErr := os.Pipe()
	reportOut, reportIn, reportErr := os.Pipe()
	for _, file := range []*os.File{log, launchOut, launchIn, reportOut, reportIn} {
		defer file.Close()
	}
	if err := errors.Join(binaryErr, logErr, launchErr, reportErr); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(d.ctx, binary, "driver")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = folder, environment(map[string]string{"PWD": folder}), log, log
	cmd.ExtraFiles = []*os.File{launchOut, reportIn} // These become LaunchFD and ReportFD.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel, cmd.WaitDelay = launchIn.Close, DriverGrace
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	launchOut.Close()
	reportIn.Close()
	reports := make(chan string, 1)
	go func() {
		_ = gob.NewEncoder(launchIn).Encode(launch) // If it has died already, Wait says how.
		report, _ := io.ReadAll(reportOut)
		if string(report) == transport.DriverReady {
			w.reportDriver(d, protocol.AttemptState_ATTEMPT_RUNNING, "")
		}
		reports <- string(report)
	}()
	_ = cmd.Wait()                                      // ProcessState has all that matters.
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // Usually there is nobody left.
	if report := <-reports; report != "" && report != transport.DriverReady {
		return nil, errors.New(report)
	}
	return cmd.ProcessState, nil
}

func (w *Worker) reportDriver(d *driverProcess, state protocol.AttemptState, reason string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	d.attempt = proto.CloneOf(d.attempt)
	d.attempt.State, d.attempt.Reason = state, protocol.Text(reason)
	w.Log.Infof("driver %s is in %s: %s", d.attempt.Path(), state, reason)
	if state.Ended() {
		delete(w.drivers, d.attempt.Path())
		close(d.ended)
		w.endedDrivers = append(w.endedDrivers[max(len(w.endedDrivers)+1-retainedDrivers, 0):], d.attempt)
	}
	w.tellMasterLocked(&protocol.Message{Body: &protocol.Message_DriverUpdate{DriverUpdate: d.attempt}})
}

// readLog answers a request for a piece of a driver's log. The piece is empty at the log's end.
func (w *Worker) readLog(request *protocol.LogRange) *protocol.Message {
	answer := &protocol.Message{Body: &protocol.Message_LogPiece{LogPiece: request}}
	// The driver can write in this folder, so a link in place of the log is not followed.
	path := filepath.Join(w.attemptDir(request.DriverId, request.Attempt), driverLog)
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NOFOLLOW, 0)
	if err == nil {
		defer file.Close()
		answer.Payload, err = io.ReadAll(io.NewSectionReader(file, request.Offset, transport.PieceSize))
	}
	if isStarting := errors.Is(err, fs.ErrNotExist) && w.runsDriver(request.DriverId); err != nil && !isStarting {
		request.Error = protocol.Text(fmt.Sprint("the worker cannot read the log: ", err))
	}
	return answer
}
