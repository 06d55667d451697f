package shell

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
)

// stream is standard output or standard error.
type stream struct {
	io.Writer
	display.Palette
	file    *os.File               // as the process was given it
	console *console.Console       // nil unless it is a terminal
	failure *atomic.Pointer[error] // of the first write that failed
	columns int                    // The width to lay text out to if there is no console, or 0.
	output  Output                 // It is nil unless the stream is that of a notebook's cell.
}

// streams are where the shell prints.
type streams struct {
	out, err stream
	captured *os.File // stands in for the terminal in os.Stdout and os.Stderr; may be nil
}

// openStreams colours only if the input is not a pipe. With capture, users' code prints through the console too.
func openStreams(colour, capture bool) (*streams, error) {
	s := &streams{out: stream{Writer: os.Stdout, file: os.Stdout}, err: stream{Writer: os.Stderr, file: os.Stderr}}
	var screen *console.Console
	for _, each := range []*stream{&s.err, &s.out} {
		each.failure = new(atomic.Pointer[error])
		if !console.IsTerminal(each.file) {
			continue
		}
		if screen == nil {
			screen = console.New(each.file)
		}
		each.console, each.Palette = screen, display.Palette(colour && console.HasColour(each.file))
	}
	if !capture || screen == nil {
		return s, nil
	}
	var err error
	s.captured, err = screen.Capture()
	if err != nil {
		return nil, err
	}
	if s.out.console != nil {
		s.out.Writer, os.Stdout = screen, s.captured
	}
	if s.err.console != nil {
		s.err.Writer, os.Stderr = screen, s.captured
	}
	return s, nil
}

// screen is the stream to draw the prompt on. Its console is nil if neither stream is a terminal.
func (s *streams) screen() stream {
	if s.err.console != nil {
		return s.err
	}
	return s.out
}

// flush prints what has been captured.
func (s *streams) flush() {
	if s.captured != nil {
		s.screen().console.Notify("")
	}
}

// keepLastLine keeps the prompt off what was written straight to the terminal.
func (s *streams) keepLastLine() {
	if s.captured != nil {
		s.screen().console.EndUnseenLine()
	}
}

// width is the number of columns, or 0 if there is no limit.
func (s stream) width() int {
	if s.console == nil {
		return s.columns
	}
	columns, _ := s.console.Size()
	return columns
}

// say prints whole lines, and on a terminal starts on a new one.
func (s stream) say(format string, args ...any) {
	text := strings.TrimSuffix(fmt.Sprintf(format, args...), "\n") + "\n"
	if screen, ok := s.Writer.(*console.Console); ok {
		screen.Notify(text)
		return
	}
	if _, err := io.WriteString(s, text); err != nil {
		s.failure.CompareAndSwap(nil, &err)
	}
}

// print prints data and a line break. Only a terminal gets its control characters escaped.
func (s stream) print(data string) {
	if s.console != nil {
		data = termtext.EscapeLines(data)
	}
	s.say("%s\n", data)
}

// table prints a table, or the sentence for when it has no rows.
func (s stream) table(t *display.Table, whenEmpty string) {
	if t.Len() == 0 {
		s.say("%s", whenEmpty)
		return
	}
	if s.output != nil {
		s.output.Table(t.Grid())
		return
	}
	s.say("%s", t.Render(s.width(), s.Palette))
}

func (s stream) warn(format string, args ...any) {
	s.say("%s", s.fold(s.Paint(display.Warning, "warning:")+" "+termtext.EscapeLines(fmt.Sprintf(format, args...))))
}

// fail prints an error of the shell's own.
func (s stream) fail(message string) { s.diagnose(interp.Diagnostic{Message: message}) }

func (s stream) diagnose(d interp.Diagnostic) { s.say("%s", d.Render(diagnosticStyle{s})) }

// fold keeps a terminal from breaking words. Lines that are indented as quoted code is stay as they are.
func (s stream) fold(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, interp.QuoteIndent) {
			lines[i] = termtext.Fold(line, s.width())
		}
	}
	return strings.Join(lines, "\n")
}
