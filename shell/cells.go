package shell

import (
	"context"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ferro/ferro/internal/termtext"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/syntax"
	"github.com/ferro/ferro/shell/display"
	"github.com/ferro/ferro/shell/script"
)

// echoRows is the most of a terminal that one line of echo may fill.
const echoRows = 4

// cell is code that ran to its end.
type cell struct {
	code string
	mode interp.Mode
	job  *backgroundJob // if it was started by :bg; then it may yet fail
}

// execute runs a command or a cell.
func (sh *Shell) execute(ctx context.Context, input string) error {
	if inputs := splitTranscript(input); inputs != nil {
		return sh.executeEach(ctx, inputs)
	}
	name, argument, isCommand := splitCommand(input)
	if !isCommand {
		return sh.runAndEcho(ctx, input)
	}
	c, err := findCommand(name)
	if err != nil {
		return err
	}
	return c.call(ctx, sh, argument)
}

func (sh *Shell) nextCellName() string {
	sh.cellNumber++
	return "cell" + strconv.Itoa(sh.cellNumber)
}

func (sh *Shell) runAndEcho(ctx context.Context, code string) error {
	values, err := sh.run(ctx, sh.nextCellName(), code, interp.Cell)
	if strings.Contains(code, "print(") { // the built-in writes past os.Stderr
		sh.keepLastLine()
	}
	sh.echo(values)
	return sh.explainUnbound(err)
}

// run runs code and keeps it, for :save and :replay.
func (sh *Shell) run(ctx context.Context, name, code string, mode interp.Mode) ([]interp.Value, error) {
	sh.settleAnnounced()
	dir := "."
	if mode != interp.Cell {
		dir = filepath.Dir(name)
	}
	kept := cell{code: script.AnchorImports(sh.withLead(code), dir), mode: mode}
	sh.beginInJournal(kept.code, mode)
	values, err := sh.session.Run(ctx, name, code, mode)
	sh.journal.End(err == nil)
	sh.held[name] = kept
	for _, applied := range sh.session.Applied() {
		sh.cells = append(sh.cells, sh.held[applied])
		delete(sh.held, applied)
	}
	return values, err
}

// finish makes the calls that cells have deferred, reports the declarations that still wait, and returns the exit
// status.
func (sh *Shell) finish(ctx context.Context) (status int) {
	for _, failure := range sh.session.Finish(ctx) {
		status = max(status, sh.report(failure))
	}
	return status
}

// withLead spells out what code that starts with a dot continues, so that it means the same wherever it is run again.
func (sh *Shell) withLead(code string) string {
	lead := sh.session.Lead(code)
	if lead == "" || !syntax.Continues(code) {
		return code
	}
	if trimmed := strings.TrimSpace(code); trimmed[0] == '.' {
		return lead + trimmed
	}
	return lead + "\n" + code // a comment comes first
}

func (sh *Shell) succeededCells() []cell {
	return slices.DeleteFunc(slices.Clone(sh.cells), func(c cell) bool {
		return c.job != nil && (!c.job.isDone() || c.job.err != nil)
	})
}

func (sh *Shell) echo(values []interp.Value) {
	if sh.isSilent {
		return
	}
	if sh.out.output != nil {
		sh.out.present(values)
		return
	}
	for _, value := range values {
		sh.out.echo(value)
	}
}

func describeValue(s stream, v interp.Value) string {
	line := s.Paint(display.Strong, v.Name) + ": " + s.Paint(display.Type, v.Type)
	if strings.HasPrefix(v.Text, "\n") {
		return line + " =" + v.Text
	}
	if v.Text != "" {
		line += " = " + v.Text
	}
	value, columns := v.Reflect(), s.width()
	if columns <= 1 {
		return line
	}
	if value.Kind() != reflect.String && !strings.HasPrefix(v.Text, `"`) { // text is left as it would be copied
		line = termtext.Fold(line, columns)
	}
	var rows []string
	for folded := range strings.SplitSeq(line, "\n") {
		rows = append(rows, termtext.Wrap(folded, columns)...)
	}
	if len(rows) <= echoRows {
		return line
	}
	length := ""
	if value.Kind() == reflect.Slice || value.Kind() == reflect.Map || value.Kind() == reflect.String {
		length = fmt.Sprintf(" (len %d)", value.Len())
	}
	last := termtext.Fit(rows[echoRows-1]+strings.Repeat(" ", columns), max(columns-1-len(length), 1))
	return strings.Join(rows[:echoRows-1], "\n") + "\n" + strings.TrimRight(strings.TrimSuffix(last, "…"), " ") +
		"…" + s.Paint(display.Faint, length)
}
