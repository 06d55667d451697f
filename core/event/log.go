package event

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// Level is how severe a message is.
type Level int32

// The levels, with Spark's names.
const (
	All Level = iota
	Trace
	Debug
	Info
	Warn
	Error
	Fatal
	Off
)

var levelNames = []string{"ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"}

func (l Level) String() string { return levelNames[l] }

// ParseLevel reads the name of a level, in any case.
func ParseLevel(name string) (Level, error) {
	level := slices.Index(levelNames, strings.ToUpper(name))
	if level < 0 {
		return Warn, fmt.Errorf("%q is not a log level: use one of %s", name, strings.Join(levelNames, ", "))
	}
	return Level(level), nil
}

// Logger writes messages for the user, each with one call of Write. It is safe for concurrent use.
type Logger struct {
	level atomic.Int32
	mu    sync.Mutex
	out   io.Writer
}

// NewLogger returns a logger that writes messages of the given level and above.
func NewLogger(out io.Writer, level Level) *Logger {
	l := &Logger{out: out}
	l.SetLevel(level)
	return l
}

// SetLevel changes the least severe level that is written.
func (l *Logger) SetLevel(level Level) { l.level.Store(int32(level)) }

// SetOutput changes where messages go, as when a prompt takes over the terminal.
func (l *Logger) SetOutput(out io.Writer) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.out = out
}

// Enabled reports whether messages of a level are written.
func (l *Logger) Enabled(level Level) bool { return int32(level) >= l.level.Load() }

// Debugf logs a detail, such as the start of one task.
func (l *Logger) Debugf(format string, args ...any) { l.logf(Debug, format, args...) }

// Infof logs ordinary progress.
func (l *Logger) Infof(format string, args ...any) { l.logf(Info, format, args...) }

// Warnf logs something that the user should know of, though work goes on.
func (l *Logger) Warnf(format string, args ...any) { l.logf(Warn, format, args...) }

// Errorf logs a failure that no caller will report.
func (l *Logger) Errorf(format string, args ...any) { l.logf(Error, format, args...) }

func (l *Logger) logf(level Level, format string, args ...any) {
	if !l.Enabled(level) {
		return
	}
	line := fmt.Sprintf("%s %s %s\n", time.Now().Format(time.TimeOnly), level, fmt.Sprintf(format, args...))
	l.mu.Lock()
	defer l.mu.Unlock()
	_, _ = io.WriteString(l.out, line) // there is nowhere to report a broken log
}
