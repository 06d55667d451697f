package kubernetes

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"
	"time"

	"github.com/ferro/ferro/cluster/master"
	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

const (
	followInterval = time.Second
	// logTimeout ends a request whose node has died while it answered.
	logTimeout = 2 * time.Minute
)

// Logs implements submit.Cluster. It follows a log by asking again and again, since a stream from a node that dies may
// never end.
func (s *Submitter) Logs(ctx context.Context, id string, follow bool, out io.Writer) error {
	var cursor logCursor
	for lastAnswer := time.Now(); ; {
		// The status is taken first, so that the log of a driver that has ended is read to its end.
		d, err := s.find(ctx, id)
		if err != nil {
			mayPass := cursor.pod != "" && time.Since(lastAnswer) < conf.NetworkTimeout.Get(s.conf)
			if _, failed := errors.AsType[*callError](err); failed && mayPass && transport.Pause(ctx, followInterval) {
				continue
			}
			return err
		}
		lastAnswer = time.Now()
		status, state := d.status(), d.latest.main().State
		isLast := !follow || !status.HasProcess && status.State != master.Submitted && status.State != master.Running
		if state.Running != nil || state.Terminated != nil {
			if d.latest.Name != cursor.pod {
				cursor = logCursor{pod: d.latest.Name}
				if status.Attempts > 1 {
					s.log.Warnf("this is the log of attempt %d, on %s", status.Attempts, status.WorkerHost)
				}
			}
			err = s.copyLog(ctx, d.latest, &cursor, isLast || state.Terminated != nil, out)
		} else if isLast && cursor.pod == "" && d.latest.Name == "" && d.failures() > 0 {
			err = fmt.Errorf("the log of %s went with its pod, which was deleted", id)
		}
		_, isNodeAway := errors.AsType[*callError](err)
		if isLast || err != nil && !isNodeAway || !transport.Pause(ctx, followInterval) {
			return err
		}
	}
}

func (s *Submitter) copyLog(ctx context.Context, pod podStatus, cursor *logCursor, toEnd bool, out io.Writer) error {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	request := s.api.request("GET", pods).Name(pod.Name).SubResource("log").
		Param("container", pod.container).Param("timestamps", "true")
	if !cursor.since.IsZero() {
		request = request.Param("sinceTime", cursor.since.Format(time.RFC3339))
	}
	stream, readErr := request.Stream(ctx)
	if readErr == nil {
		defer stream.Close()
		var writeErr error
		if readErr, writeErr = cursor.copyNew(stream, toEnd, out); writeErr != nil {
			return writeErr
		}
	}
	return s.api.failed("read the log of pod "+pod.Name, readErr)
}

// logCursor knows which lines of a pod's log have been copied. A request can only start at a whole second, so the lines
// of that second come again, and are known by their timestamps.
type logCursor struct {
	pod    string
	since  time.Time
	copied map[time.Time]int // How many lines had each timestamp, from since on.
}

// copyNew copies the lines that earlier calls did not, without their timestamps. It holds back a last line that is
// unfinished, unless toEnd is set.
func (c *logCursor) copyNew(log io.Reader, toEnd bool, out io.Writer) (readErr, writeErr error) {
	repeats := maps.Clone(c.copied)
	for lines := bufio.NewReader(log); readErr == nil && writeErr == nil; {
		var line string
		line, readErr = lines.ReadString('\n')
		if readErr != nil && (readErr != io.EOF || !toEnd) {
			break
		}
		stamp, text, _ := strings.Cut(line, " ")
		switch at, err := time.Parse(time.RFC3339Nano, stamp); {
		case err != nil: // The kubelet reports its own trouble with a log in a line that has no timestamp.
			if toEnd {
				_, writeErr = io.WriteString(out, line)
			}
		case repeats[at.UTC()] > 0:
			repeats[at.UTC()]--
		default:
			c.note(at.UTC())
			_, writeErr = io.WriteString(out, text)
		}
	}
	if readErr == io.EOF {
		readErr = nil
	}
	return readErr, writeErr
}

func (c *logCursor) note(at time.Time) {
	if second := at.Truncate(time.Second); second.After(c.since) {
		c.since, c.copied = second, map[time.Time]int{}
	}
	c.copied[at]++
}
