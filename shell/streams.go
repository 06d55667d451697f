package shell

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/ferro/ferro/core/redact"
	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
)

const quoteIndent = "    "

// stream is standard output or standard error.
type stream struct {
	io.Writer
	display.Palette
	file    *os.File               // as the process was given it
	console *console.Console       // nil unless it is a terminal
	failure *atomic.Pointer[error] // of the first write that failed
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
	if s.captured, err = screen.Capture(); err != nil {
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
		return 0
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
	s.say("%s", t.Render(s.width(), s.Palette))
}

func (s stream) warn(format string, args ...any) {
	s.say("%s", s.fold(s.Paint(display.Warning, "warning:")+" "+termtext.EscapeLines(fmt.Sprintf(format, args...))))
}

// fail prints a report whose first line starts with "error: ".
func (s stream) fail(report string) {
	report = redact.URLs(report) // it quotes the user's code, and standard error often goes to a log
	lines := strings.Split(termtext.EscapeLines(strings.TrimPrefix(report, "error: ")), "\n")
	for i, line := range lines {
		if marks := strings.Trim(line, " \t|"); marks != "" && strings.Trim(marks, "^~") == "" {
			if i > 0 && strings.Contains(lines[i-1], redact.Mask) {
				line = "" // the mask has moved what the marks point at
			} else if i > 0 && marks == "^" {
				lines[i-1], line = aroundCaret(lines[i-1], termtext.Width(line)-1, s.width())
			}
			lines[i] = strings.Replace(line, marks, s.Paint(display.Failure, marks), 1)
		}
	}
	s.say("%s", s.fold(s.Paint(display.Failure, "error:")+" "+strings.Join(lines, "\n")))
}

// fold keeps a terminal from breaking words. Lines that are indented as quoted code is stay as they are.
func (s stream) fold(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !strings.HasPrefix(line, quoteIndent) {
			lines[i] = termtext.Fold(line, s.width())
		}
	}
	return strings.Join(lines, "\n")
}

// aroundCaret cuts quoted code to one row that holds the column, since a caret cannot point into a line that wraps.
func aroundCaret(code string, column, columns int) (quoted, caret string) {
	if columns > 4*len(quoteIndent) && termtext.Width(code) > columns {
		if excess := min(column-columns/2, termtext.Width(code)-columns); excess > 0 {
			start := quoteIndent + "…"
			dropped := termtext.Wrap(code, excess+termtext.Width(start)+1)[0]
			code, column = start+code[len(dropped):], column-termtext.Width(dropped)+termtext.Width(start)
		}
		code = termtext.Fit(code, columns)
	}
	return code, termtext.PadLeft("^", column+1)
}
