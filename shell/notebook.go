package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/complete"
	"github.com/ferro/ferro/interp/render"
	"github.com/ferro/ferro/shell/plot"
	"github.com/ferro/ferro/shell/progress"
)

// notebookColumns is the width to which plain text is laid out in a notebook, which does not tell its own.
const notebookColumns = 100

// Output presents what one cell of a notebook gives. Background jobs go on using it after their cell has ended.
type Output interface {
	render.Sink
	progress.View
	// Result is given the value of the cell's last expression. If that has a table, the table's text is the same.
	Result(text string, table *render.Grid)
	// Chart is given a chart that is not empty, and its plain-text form.
	Chart(chart plot.Chart, text string) error
}

// ServeNotebook calls serve, which runs the cells, and returns the exit status. The context of serve ends with ctx, or
// when a signal ends the shell. Either of those also stops the cell that is running.
func (sh *Shell) ServeNotebook(ctx context.Context, serve func(context.Context)) int {
	sh.signals.takeInterrupts(sh.Interrupt)
	sh.session.WarmCompiler()
	serving, stop := context.WithCancel(sh.signals.ctx)
	defer stop()
	defer context.AfterFunc(ctx, func() {
		stop()
		sh.Interrupt()
	})()
	sh.report(sh.foreground(sh.include)) // The first cell shows what this prints.
	serve(serving)
	sh.cancelBackground()
	return sh.leave(0)
}

// WebURL returns the address of the web UI, or "" if it is off.
func (sh *Shell) WebURL() string { return sh.options.WebURL }

// RunCell runs a notebook's cell, which may mix commands and code, and returns its error or nil.
// Errors and the web UI name the cell by its number.
func (sh *Shell) RunCell(number int, code string, out Output) *interp.Diagnostic {
	sh.printTo(out.Stdout(), out.Stderr(), out)
	err := sh.foreground(func(ctx context.Context) error {
		ctx = withOutput(ctx, out)
		if strings.TrimSpace(code) == "" {
			return nil
		}
		sh.remember(code)
		for _, part := range splitCell(code) {
			sh.cellNumber = number - 1
			if err := sh.execute(ctx, part.padded(code)); err != nil {
				return err
			}
		}
		return nil
	})
	if exit, ok := errors.AsType[*interp.ExitError](err); ok {
		err = fmt.Errorf("the cell exited with status %d; the kernel and its variables live on", exit.Code)
	}
	if err == nil {
		return nil
	}
	return new(sh.session.DiagnosticOf(err))
}

// withOutput returns a context whose cells and tasks print to out, if that is not nil.
func withOutput(ctx context.Context, out Output) context.Context {
	if out == nil {
		return ctx
	}
	return render.WithSink(ctx, out)
}

// printTo replaces the shell's streams. Whoever holds the old ones, as a background job does, can go on using them.
func (sh *Shell) printTo(stdout, stderr io.Writer, out Output) {
	next := *sh.streams
	next.out.Writer, next.out.output = stdout, out
	next.err.Writer, next.err.output = stderr, out
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.streams = &next
}

// Colour renders a diagnostic with the escape codes of a terminal, which notebooks understand too.
func Colour(d interp.Diagnostic) string { return d.Render(diagnosticStyle{stream{Palette: true}}) }

// needsTerminal is the error of a command that a notebook cannot run.
func (sh *Shell) needsTerminal(command, instead string) error {
	if sh.options.Kind != Notebook {
		return nil
	}
	return fmt.Errorf("%s needs a terminal; in a notebook, %s", command, instead)
}

// CompleteCell returns what could replace a cell's text from the byte offset start up to the cursor.
func (sh *Shell) CompleteCell(beforeCursor string) (start int, candidates []complete.Candidate) {
	part := lastPart(beforeCursor)
	start, candidates = sh.completeInput(beforeCursor[part.start:])
	return part.start + start, candidates
}

// IsUnfinishedCell reports whether a cell needs more lines.
func IsUnfinishedCell(code string) bool { return unfinished(code[lastPart(code).start:]) }

// DocAt returns what :help or :doc says of the name at a byte offset in a cell, or else of the function whose
// arguments are there. It returns "" if there is nothing to say.
func (sh *Shell) DocAt(code string, offset int) string {
	var text strings.Builder
	defer func(outer *streams) { sh.printTo(outer.out.Writer, outer.err.Writer, outer.out.output) }(sh.streams)
	sh.printTo(&text, io.Discard, nil)
	for _, name := range namesAt(code, offset) {
		describe := sh.doc
		if strings.HasPrefix(name, ":") {
			describe = sh.help
		}
		if describe(context.Background(), name) == nil {
			break
		}
	}
	return text.String()
}

// present echoes values in a notebook. Records become tables, and the last expression is the cell's result.
func (s stream) present(values []interp.Value) {
	var results []interp.Value
	for _, value := range values {
		if value.IsResult && value.IsLast {
			results = append(results, value)
		} else {
			s.echo(value)
		}
	}
	var texts []string
	for _, value := range results {
		texts = append(texts, describeValue(s, value))
	}
	if len(results) == 1 && results[0].Table != nil {
		table := captioned(results[0])
		s.output.Result(table.Text, &table)
	} else if len(results) > 0 {
		s.output.Result(strings.Join(texts, "\n"), nil)
	}
}

func (s stream) echo(value interp.Value) {
	if value.Table != nil && s.output != nil {
		s.output.Table(captioned(value))
	} else {
		s.say("%s", describeValue(s, value))
	}
}

func captioned(value interp.Value) render.Grid {
	table := *value.Table
	table.Caption = value.Name + ": " + value.Type
	table.Text = table.Caption + "\n" + table.Text
	return table
}
