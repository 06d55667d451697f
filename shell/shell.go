// Package shell is the driver as its user meets it: the prompt, a pipe of cells, -e, notebooks, and running, checking
// and testing scripts.
//
// A Shell owns one application, which is an rdd.Context, and one interp.Session, which has the user's names. An input
// is either a colon command (commands.go) or a cell, which the session runs and the shell echoes. The front ends differ
// in where inputs come from and where output goes, and share all the rest.
//
// Inputs run one at a time. Ctrl-C cancels the one that is running, and leaves the shell and its variables as they
// were. The cells that succeed are kept, for :save and :replay.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"syscall"

	"github.com/chzyer/readline"

	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/files"
	"github.com/ferro/ferro/core/rdd"
	"github.com/ferro/ferro/core/status"
	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/shell/history"
	"github.com/ferro/ferro/shell/progress"
)

// Kind says where code comes from.
type Kind int

// The kinds.
const (
	Batch       Kind = iota // a script, or -e
	Piped                   // standard input, which is no terminal
	Interactive             // someone at a terminal
	Notebook                // the cells of a Jupyter notebook
)

// isAttended reports whether someone sees output as it comes, between inputs too.
func (k Kind) isAttended() bool { return k == Interactive || k == Notebook }

// KindOfInput says what standard input is.
func KindOfInput() Kind {
	if readline.IsTerminal(int(os.Stdin.Fd())) {
		return Interactive
	}
	return Piped
}

// Options are what the command line says.
type Options struct {
	Kind      Kind
	Conf      *conf.Conf
	Includes  []File         // run before anything else
	Args      []string       // the script's
	WebURL    string         // of the web UI; empty if it is off
	Reference string         // docs/reference.md, for the examples of :doc
	Bundle    *interp.Bundle // what a submitted script imports, and its compiled code; may be nil
	// Start starts the application. It is called once os.Stdout and os.Stderr are what they will stay.
	Start func(context.Context, *conf.Conf) (*rdd.Context, error)
}

// Shell is an application and what has been declared in it. A process has one.
type Shell struct {
	*streams
	options Options
	signals *signals
	sc      *rdd.Context
	session *interp.Session
	monitor *progress.Monitor // nil unless there are progress bars

	reader     inputReader
	history    *history.History
	journal    *history.Journal
	crash      *history.Crash  // what :replay could restore; may be nil
	cells      []cell          // those that succeeded, since the last reset
	held       map[string]cell // by name, those that a later declaration may yet complete
	toReplay   []cell          // what an interrupted :replay has left
	replayed   *files.Rerun    // the saves that the latest :replay has met
	cellNumber int
	isSilent   bool
	background backgroundJobs

	mu        sync.Mutex
	interrupt context.CancelCauseFunc // ends the input that is running; nil between inputs
}

// Open starts the application.
func Open(options Options) (*Shell, error) {
	sh := &Shell{
		options: options, held: map[string]cell{}, signals: watchSignals(), history: history.Open(""),
		journal: history.NewJournal(""),
	}
	wantsBars := conf.ShowConsoleProgress.Get(options.Conf)
	var err error
	sh.streams, err = openStreams(options.Kind != Piped, options.Kind == Interactive || wantsBars)
	if err != nil {
		return nil, err
	}
	if options.Kind == Notebook {
		sh.out.columns, sh.err.columns = notebookColumns, notebookColumns
	}
	sh.sc, err = sh.start(sh.signals.ctx, options.Conf)
	if err != nil {
		sh.flush()
		return nil, err
	}
	sh.attachMonitor()
	sh.session = sh.newSession()
	if options.Kind != Interactive { // There the banner says it.
		warnOfRelease(sh.err)
	}
	return sh, nil
}

// start gives up if ctx ends. Once the application has started, the end of ctx means nothing to it.
func (sh *Shell) start(ctx context.Context, settings *conf.Conf) (*rdd.Context, error) {
	startup, giveUp := context.WithCancelCause(context.Background())
	defer context.AfterFunc(ctx, func() { giveUp(context.Cause(ctx)) })()
	sc, err := sh.options.Start(startup, settings)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return sc, err
}

func (sh *Shell) attachMonitor() {
	if conf.ShowConsoleProgress.Get(sh.options.Conf) && (bool(sh.err.Palette) || sh.options.Kind == Notebook) {
		sh.monitor = progress.New(sh.sc.Status())
		sh.sc.Bus().Attach(sh.monitor)
	}
}

func (sh *Shell) newSession() *interp.Session {
	options := interp.Options{
		Conf: sh.sc.Conf(), Context: sh.sc, Args: sh.options.Args, Stderr: os.Stderr,
		Width: sh.out.width, WebURL: sh.options.WebURL, Bundle: sh.options.Bundle,
	}
	notices := sh.err
	if sh.options.Kind == Notebook {
		notices.Writer = os.Stderr // The session outlasts the cell that sh.err belongs to.
	}
	if notices.console != nil || sh.options.Kind == Notebook {
		options.Notify = func(text string) { notices.say("%s", text) }
	}
	return interp.New(options)
}

// Close stops the application and removes its files. It returns the status to exit with: a signal's, else the one
// given.
func (sh *Shell) Close(status int) int {
	sh.cancelBackground()
	sh.session.Close()
	if cluster, ok := sh.sc.Cluster().(interface{ SetExitStatus(int) }); ok {
		cluster.SetExitStatus(sh.signals.status(status))
	}
	if err := sh.sc.Stop(); err != nil {
		sh.err.warn("cleaning up: %v", err)
	}
	sh.closeJournal()
	sh.flush()
	if failure := sh.out.failure.Load(); failure != nil && status == 0 && !errors.Is(*failure, syscall.EPIPE) {
		sh.err.fail("cannot print the results: " + (*failure).Error())
		status = 1
	}
	return sh.signals.status(status)
}

// watch shows the progress of the jobs that start from now on, other than those in the background.
func (sh *Shell) watch() (stop func()) {
	if sh.monitor == nil || sh.err.output == nil && sh.err.console == nil {
		return func() {}
	}
	first := sh.sc.Status().Application().Jobs
	return sh.monitor.Watch(sh.progressView(), func(job status.Job) bool { return job.ID >= first && !isBackground(job) })
}

func (sh *Shell) progressView() progress.View {
	if sh.err.output != nil {
		return sh.err.output
	}
	return &progress.Terminal{Console: sh.err.console, Palette: sh.err.Palette}
}

// report prints an error, unless it is only the way of leaving, and returns the exit status that it stands for.
func (sh *Shell) report(err error) int {
	if exit, ok := errors.AsType[*interp.ExitError](err); ok {
		return exit.Code
	}
	if err == nil {
		return 0
	}
	switch signal, isSignalled := sh.signals.received(); {
	case errors.Is(err, errInterrupted):
		sh.err.say("interrupted")
	case !isSignalled:
		sh.err.diagnose(sh.session.DiagnosticOf(err))
	case !signal.isQuiet():
		sh.err.fail(signal.Error())
	}
	return 1
}

// File is a script.
type File struct{ Path, Code string }

// ReadFile reads a script.
func ReadFile(path string) (File, error) {
	code, err := os.ReadFile(path)
	if pathError, ok := errors.AsType[*os.PathError](err); ok {
		return File{}, fmt.Errorf("cannot read %s: %w", path, pathError.Err)
	}
	return File{path, string(code)}, err
}
