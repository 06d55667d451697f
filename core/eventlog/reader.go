package eventlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/ferro/ferro/core/event"
)

// Reader replays a log, which may still be growing or may have been cut off.
type Reader struct {
	Path string
	// Latest is the time of the last event so far.
	Latest time.Time
	// Lost counts the events that the driver left out, and the lines that are damaged.
	Lost int

	offset int64 // the end of the last whole line
}

// Replay sends the listener the events that have been written since the last call. An unfinished last line is left for
// the next call.
func (r *Reader) Replay(listener event.Listener) error {
	return r.read(func(e event.Event) bool {
		listener.OnEvent(e)
		return true
	})
}

func (r *Reader) read(yield func(event.Event) bool) error {
	file, err := os.Open(r.Path)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err := file.Seek(r.offset, io.SeekStart); err != nil {
		return err
	}
	for lines := bufio.NewReaderSize(file, 64<<10); ; {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil && r.offset == 0 {
			err = checkStart(line)
		}
		if err != nil {
			return err
		}
		r.offset += int64(len(line))
		if e := r.decode(line); e != nil && !yield(e) {
			return nil
		}
	}
}

func (r *Reader) decode(line []byte) event.Event {
	var rec record
	if json.Unmarshal(line, &rec) != nil {
		r.Lost++
		return nil
	}
	r.Lost += rec.Dropped
	if micros := max(rec.Micros, value(rec.Task).LaunchMicros); micros > 0 && time.UnixMicro(micros).After(r.Latest) {
		r.Latest = time.UnixMicro(micros)
	}
	return rec.event()
}

func checkStart(line []byte) error {
	var first record
	switch {
	case json.Unmarshal(line, &first) != nil || first.Event != logStartName:
		return errors.New("it is not an event log")
	case first.LogVersion == 0:
		return errors.New("it is not ferro's event log; Spark's own are for Spark's history server")
	case first.LogVersion != Version:
		return fmt.Errorf("its format is version %d, and this ferro reads version %d", first.LogVersion, Version)
	}
	return nil
}

// tailSize is more than the line of an ApplicationEnd takes.
const tailSize = 1024

// Peek returns a log's ApplicationStart, and its ApplicationEnd or nil, without reading what lies between them.
func Peek(path string) (start *event.ApplicationStart, end *event.ApplicationEnd, err error) {
	r := Reader{Path: path}
	err = r.read(func(e event.Event) bool {
		start, _ = e.(*event.ApplicationStart)
		return start == nil
	})
	if err != nil {
		return nil, nil, err
	}
	if start == nil {
		return nil, nil, errors.New("it ends before its application starts")
	}
	line, err := lastLine(path)
	end, _ = r.decode(line).(*event.ApplicationEnd)
	return start, end, err
}

// lastLine returns the file's last line, or nothing if the file does not end with a line break.
func lastLine(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	tail, err := io.ReadAll(io.NewSectionReader(file, max(info.Size()-tailSize, 0), tailSize))
	tail, isWhole := bytes.CutSuffix(tail, []byte("\n"))
	if !isWhole {
		return nil, err
	}
	return tail[bytes.LastIndexByte(tail, '\n')+1:], err
}
