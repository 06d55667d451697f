package eventlog

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"

	"github.com/ferro/ferro/core/account"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/event"
)

// Writer is an event.Listener that is quick enough for Bus.Attach: it writes on a goroutine of its own.
// It keeps what it is sent until Start gives the log its name.
type Writer struct {
	dir, version string
	backlog      *backlog
	writing      sync.WaitGroup
}

// NewWriter makes the folder of spark.eventLog.dir. version is ferro's.
func NewWriter(settings *conf.Conf, version string) (*Writer, error) {
	dir, err := LocalPath(conf.EventLogDir.Get(settings))
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", conf.EventLogDir.Key, err)
	}
	return &Writer{dir: dir, version: version, backlog: newBacklog(conf.EventLogBacklog.Get(settings))}, nil
}

// OnEvent implements event.Listener.
func (w *Writer) OnEvent(e event.Event) { w.backlog.add(e) }

// Start creates the log. Later failures to write are logged, and do not stop the application.
func (w *Writer) Start(appID string, log *event.Logger) error {
	file, err := w.create(filepath.Base(appID))
	if err != nil {
		return fmt.Errorf("cannot create the event log: %w", err)
	}
	w.writing.Go(func() {
		if err := errors.Join(w.write(file, log), file.Close()); err != nil {
			w.backlog.close()
			log.Errorf("the event log ends early: %v", err)
		}
	})
	return nil
}

// create makes the log's file, and adds a number to its name if that is taken. Local applications that start in the
// same millisecond have the same id.
func (w *Writer) create(appID string) (*os.File, error) {
	mode := logMode(w.dir)
	for name, n := appID, 2; ; name, n = fmt.Sprint(appID, "_", n), n+1 {
		file, err := os.OpenFile(filepath.Join(w.dir, name+Extension), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
		if !errors.Is(err, os.ErrExist) {
			return file, err
		}
	}
}

// logMode keeps a log, which holds typed lines, from other accounts. The exception is a setgid folder that this account
// or root has set up, which is how a team shares its logs with a history server.
func logMode(dir string) os.FileMode {
	if info, err := os.Stat(dir); err == nil && info.Mode()&os.ModeSetgid != 0 && account.CheckFolder(dir) == nil {
		return 0o640
	}
	return 0o600
}

// Close returns once every event so far is in the file.
func (w *Writer) Close() {
	w.backlog.close()
	w.writing.Wait()
}

// write flushes whenever it has caught up, so that the log of a driver that is killed lacks only its last moments.
func (w *Writer) write(file io.Writer, log *event.Logger) error {
	buffer := bufio.NewWriterSize(file, 256<<10)
	lines := json.NewEncoder(buffer)
	lines.SetEscapeHTML(false)
	put := func(r *record) { _ = lines.Encode(r) } // only writing can fail, and Flush reports that
	warn := sync.OnceFunc(func() {
		log.Warnf("events come faster than the event log is written, so it leaves some out; raise %s",
			conf.EventLogBacklog.Key)
	})
	put(&record{Event: logStartName, LogVersion: Version, FerroVersion: w.version})
	en := encoder{running: map[stageKey]stageRecord{}}
	for {
		events, dropped, more := w.backlog.take()
		if dropped > 0 {
			warn()
			put(&record{Event: droppedName, Dropped: dropped})
		}
		for _, e := range events {
			put(en.encode(event.Redact(e)))
		}
		if err := buffer.Flush(); err != nil || !more {
			return err
		}
	}
}
