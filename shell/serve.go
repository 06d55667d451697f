package shell

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/ferro/ferro/interp"
	"github.com/ferro/ferro/interp/front/api"
	"github.com/ferro/ferro/shell/console"
	"github.com/ferro/ferro/shell/display"
	"github.com/ferro/ferro/shell/editor"
	"github.com/ferro/ferro/shell/history"
)

const (
	firstPrompt = "ferro> "
	morePrompt  = "     | "
)

// errQuit is how a command ends the shell.
var errQuit = errors.New("quit")

// Serve runs the inputs on standard input until it ends, and returns the exit status.
func (sh *Shell) Serve() int {
	isInteractive := sh.options.Kind == Interactive
	sh.reader = lineReader{bufio.NewReader(os.Stdin), io.Discard}
	if isInteractive {
		sh.takeTerminal()
	}
	defer sh.reader.Close()
	status := 0
	for work := sh.include; ; work = sh.nextInput() {
		err := sh.foreground(work)
		_, exited := errors.AsType[*interp.ExitError](err)
		switch {
		case errors.Is(err, errQuit):
			return sh.leave(status)
		case exited || sh.signals.ctx.Err() != nil:
			return sh.report(err)
		}
		status = max(status, sh.report(err))
	}
}

// leave returns the exit status. Only that of a pipe tells of failures.
func (sh *Shell) leave(status int) int {
	isInteractive := sh.options.Kind == Interactive
	if !isInteractive {
		sh.awaitBackground()
		if sh.background.hasFailed {
			status = 1
		}
	}
	_ = sh.foreground(func(ctx context.Context) error { // for Ctrl-C
		status = max(status, sh.finish(ctx))
		return nil
	})
	if isInteractive {
		return 0
	}
	return status
}

func (sh *Shell) takeTerminal() {
	dir := history.Dir()
	sh.history, sh.journal, sh.crash = history.Open(dir), history.NewJournal(dir), history.LastCrash(dir)
	sh.signals.takeInterrupts(sh.Interrupt)
	go api.Package() // the first cell or Tab needs it, and the user has yet to type
	screen := sh.screen()
	sh.printBanner(screen)
	if screen.console == nil || !console.IsTerminal(os.Stdin) {
		sh.reader = lineReader{bufio.NewReader(os.Stdin), sh.err}
		return
	}
	sh.session.WarmCompiler()
	sh.reader = editor.New(os.Stdin, screen.console, editor.Options{
		Prompt: screen.Paint(display.Strong, firstPrompt), MorePrompt: screen.Paint(display.Faint, morePrompt),
		Palette: screen.Palette, Unfinished: unfinished, Complete: sh.complete, History: sh.history.Entries,
	})
}

// nextInput waits for an input, and returns the work that it asks for.
func (sh *Shell) nextInput() func(context.Context) error {
	input, err := sh.await(sh.reader.Read)
	return func(ctx context.Context) error {
		switch {
		case errors.Is(err, editor.ErrInterrupted) || err == nil && strings.TrimSpace(input) == "":
			return nil
		case errors.Is(err, io.EOF):
			return errQuit
		case err != nil && sh.signals.ctx.Err() == nil:
			sh.err.fail("cannot read the input: " + err.Error())
			return &interp.ExitError{Code: 1}
		case err != nil:
			return nil
		}
		sh.remember(input)
		return sh.execute(ctx, input)
	}
}

// await is read, given up if a signal ends the shell.
func (sh *Shell) await(read func() (string, error)) (string, error) {
	type result struct {
		input string
		err   error
	}
	done := make(chan result, 1)
	go func() {
		input, err := read()
		done <- result{input, err}
	}()
	select {
	case r := <-done:
		return r.input, r.err
	case <-sh.signals.ctx.Done():
		return "", context.Cause(sh.signals.ctx)
	}
}

// foreground does the work of one input, with progress bars, and lets Ctrl-C end it.
// Its context outlives it, because so may the goroutines and Async actions of a cell.
func (sh *Shell) foreground(work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer context.AfterFunc(sh.signals.ctx, func() { cancel(context.Cause(sh.signals.ctx)) })()
	sh.setInterrupt(cancel)
	defer sh.setInterrupt(nil)
	defer sh.watch()()
	err := work(ctx)
	if err != nil && errors.Is(context.Cause(ctx), errInterrupted) {
		return errInterrupted
	}
	return err
}

func (sh *Shell) setInterrupt(cancel context.CancelCauseFunc) {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	sh.interrupt = cancel
}

// Interrupt stops the input that is running and cancels its jobs, as Ctrl-C does. Any goroutine may call it.
func (sh *Shell) Interrupt() {
	sh.mu.Lock()
	defer sh.mu.Unlock()
	if sh.interrupt == nil {
		return
	}
	if screen := sh.screen().console; screen != nil {
		screen.Echoed()
	}
	sh.interrupt(errInterrupted)
}
