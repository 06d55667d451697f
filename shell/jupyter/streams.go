package jupyter

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"github.com/ferro/ferro/shell/console"
)

const (
	// Text is gathered for this long, or up to this size, because Jupyter limits the rate of messages.
	gatherTime = 50 * time.Millisecond
	gatherSize = 64 << 10
	// maxCellText is the most text that one cell can print. A browser cannot show much more.
	maxCellText = 8 << 20
)

// The names of the streams, as the protocol has them.
const (
	stdout = "stdout"
	stderr = "stderr"
)

// outputStreams puts all output in one order, and publishes it.
//
// It replaces file descriptors 1 and 2 with pipes, so that it also gets what packages, C code and child processes
// write. The pipes are emptied before anything else is published, which keeps that text in its place.
type outputStreams struct {
	send           func(parent json.RawMessage, kind string, content object)
	originalStderr *os.File

	mu       sync.Mutex
	pipes    []*console.Pipe
	latest   *cellOutput // It gets what comes from the pipes. It is nil until the first cell.
	early    []byte      // What came from the pipes before the first cell.
	gathered gatheredText
}

// gatheredText is what one cell has written to one stream, and has not yet been published.
type gatheredText struct {
	cell   *cellOutput
	stream string
	text   []byte
}

func captureOutput(send func(json.RawMessage, string, object)) (*outputStreams, error) {
	original, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("capturing output: %w", err)
	}
	s := &outputStreams{send: send, originalStderr: os.NewFile(uintptr(original), "stderr")}
	s.mu.Lock()
	defer s.mu.Unlock()
	// Nothing would read a crash report from the pipe.
	err = debug.SetCrashOutput(s.originalStderr, debug.CrashOptions{})
	err = errors.Join(err, s.capture(unix.Stdout, stdout), s.capture(unix.Stderr, stderr))
	if err != nil {
		return nil, fmt.Errorf("capturing output: %w", err)
	}
	return s, nil
}

func (s *outputStreams) capture(fd int, stream string) error {
	pipe, writer, err := console.NewPipe(&s.mu, func(text []byte) {
		if s.latest == nil {
			s.early = append(s.early, text...)
		} else {
			s.gather(s.latest, stream, text)
		}
	})
	if err != nil {
		return err
	}
	defer writer.Close()
	s.pipes = append(s.pipes, pipe)
	target := int(writer.Fd())
	return errors.Join(unix.SetNonblock(target, false), unix.Dup2(target, fd))
}

// close gives standard error back, so that the process can still say why it ends.
func (s *outputStreams) close() {
	s.flush()
	_ = unix.Dup2(int(s.originalStderr.Fd()), unix.Stderr)
}

// directTo makes a cell the one that gets what is written to the process's streams.
func (s *outputStreams) directTo(cell *cellOutput) {
	if cell.isSilent {
		return // A front end's hidden request must not swallow what earlier cells still print.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	s.latest = cell
	s.gather(cell, stderr, s.early) // These are the warnings of the start-up.
	s.early = nil
}

func (s *outputStreams) write(cell *cellOutput, stream string, text []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	s.gather(cell, stream, text)
}

// publish sends a message after all the text that was written before it.
func (s *outputStreams) publish(parent json.RawMessage, kind string, content object) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	s.sendGathered()
	s.send(parent, kind, content)
}

func (s *outputStreams) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.drain()
	s.sendGathered()
}

// The methods below need the lock.

func (s *outputStreams) drain() {
	for _, pipe := range s.pipes {
		pipe.Drain()
	}
}

func (s *outputStreams) gather(cell *cellOutput, stream string, text []byte) {
	if len(text) == 0 || cell.isSilent || cell.printed > maxCellText {
		return
	}
	cell.printed += len(text)
	if cell.printed > maxCellText {
		s.add(cell, stream, text[:len(text)-(cell.printed-maxCellText)])
		stream = stderr
		text = fmt.Appendf(nil, "\nwarning: this cell has printed %d MiB, and the rest is not shown\n", maxCellText>>20)
	}
	s.add(cell, stream, text)
}

func (s *outputStreams) add(cell *cellOutput, stream string, text []byte) {
	g := &s.gathered
	if g.cell != cell || g.stream != stream {
		s.sendText(len(g.text))
		g.cell, g.stream = cell, stream
	}
	if wholeCharacters(g.text) == 0 {
		time.AfterFunc(gatherTime, s.flush)
	}
	g.text = append(g.text, text...)
	if len(g.text) >= gatherSize {
		s.sendGathered()
	}
}

// sendGathered keeps back the start of a character whose other bytes have not been written yet.
func (s *outputStreams) sendGathered() { s.sendText(wholeCharacters(s.gathered.text)) }

func (s *outputStreams) sendText(length int) {
	if g := &s.gathered; length > 0 {
		s.send(g.cell.parent, "stream", object{"name": g.stream, "text": string(g.text[:length])})
		g.text = append(g.text[:0], g.text[length:]...)
	}
}

// wholeCharacters returns the length of text without a last character that is cut short.
func wholeCharacters(text []byte) int {
	for start := max(len(text)-utf8.UTFMax+1, 0); start < len(text); start++ {
		if !utf8.FullRune(text[start:]) {
			return start
		}
	}
	return len(text)
}
