package compute

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/conf"
	"github.com/ferro/ferro/core/plan"
)

// errUnread says that the command has closed its input, as head does.
// Its exit status decides whether that is a failure.
var errUnread = errors.New("the command reads no more")

const pipeBufferSize = 64 << 10

// pipeline is one run of Pipe's command. Operators may only be called from the task's goroutine, so two other
// goroutines do the blocking reads and writes, and the task's goroutine passes lines on while it waits for either.
type pipeline struct {
	*operator
	command *exec.Cmd

	input   chan []byte   // Text for the command. Closing it closes the command's input.
	unread  chan struct{} // Closed once the command takes no more input.
	output  chan []string // Lines from the command. It is closed when the output ends, and then set to nil.
	readErr error         // Why the output ended early. It may be read once output is closed.
}

// pipe streams the partition through a command.
func (o *operator) pipe(op plan.Pipe) error {
	ctx, cancel := context.WithCancel(o.Context)
	defer cancel()
	p := &pipeline{operator: o, input: make(chan []byte), unread: make(chan struct{}), output: make(chan []string)}
	if err := p.start(ctx, op.Command); err != nil {
		name := op.Command[0]
		if strings.Contains(name, " ") {
			err = fmt.Errorf(`%w; give each argument by itself, as in Pipe("wc", "-l")`, err)
		}
		return fmt.Errorf("cannot run the command of Pipe: %w", err)
	}
	defer p.stop()

	if err := o.each(p.feed); err != nil && !errors.Is(err, errUnread) {
		return err
	}
	close(p.input)
	if err := p.drain(); err != nil {
		return err
	}
	// ErrWaitDelay only says that a child of the command still has its standard error open.
	if err := p.command.Wait(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("the command %s of Pipe failed: %w", op.Command[0], err)
	}
	return nil
}

func (p *pipeline) start(ctx context.Context, command []string) error {
	p.command = exec.CommandContext(ctx, command[0], command[1:]...)
	p.command.Stderr = &p.lineWriters().stderr
	// A group of its own keeps Ctrl-C from a background job's command, and lets all of its children be ended.
	p.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.command.Cancel = p.killGroup
	p.command.WaitDelay = time.Second
	stdin, err := p.command.StdinPipe()
	if err != nil {
		return err
	}
	stdout, err := p.command.StdoutPipe()
	if err != nil {
		return err
	}
	if err := p.command.Start(); err != nil {
		return err
	}
	go p.write(ctx, stdin)
	go p.read(ctx, stdout, p.output)
	return nil
}

func (p *pipeline) killGroup() error { return syscall.Kill(-p.command.Process.Pid, syscall.SIGKILL) }

// stop ends whatever is left of the command and its children.
func (p *pipeline) stop() {
	_ = p.killGroup() // It fails if they have all ended.
	if p.command.ProcessState == nil {
		_ = p.command.Wait() // The task has already failed, or has all the lines that it wants.
	}
}

// feed hands a batch to the command, and passes on the lines that come out meanwhile.
func (p *pipeline) feed(rows batch.Slice) error {
	var text []byte
	for _, line := range batch.As[string](rows) {
		text = append(append(text, line...), '\n')
	}
	for {
		select {
		case p.input <- text:
			return nil
		case <-p.unread:
			return errUnread
		case lines, more := <-p.output:
			if err := p.passOn(lines, more); err != nil {
				return err
			}
		case <-p.Done():
			return p.interrupted()
		}
	}
}

// drain passes on the rest of the command's output.
func (p *pipeline) drain() error {
	for p.output != nil {
		select {
		case lines, more := <-p.output:
			if err := p.passOn(lines, more); err != nil {
				return err
			}
		case <-p.Done():
			return p.interrupted()
		}
	}
	return nil
}

func (p *pipeline) passOn(lines []string, more bool) error {
	if !more {
		p.output = nil
		return p.readErr
	}
	return p.emit(batch.Of(lines))
}

func (p *pipeline) write(ctx context.Context, stdin io.WriteCloser) {
	defer close(p.unread)
	defer stdin.Close()
	for {
		select {
		case text, more := <-p.input:
			if !more {
				return
			}
			if _, err := stdin.Write(text); err != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

func (p *pipeline) read(ctx context.Context, stdout io.Reader, output chan<- []string) {
	defer close(output)
	buffer := make([]byte, pipeBufferSize)
	var cutter lineCutter
	for ended := false; !ended; {
		n, err := stdout.Read(buffer)
		ended = errors.Is(err, io.EOF)
		if err != nil && !ended {
			p.readErr = fmt.Errorf("cannot read from the command of Pipe: %w", err)
			return
		}
		lines := cutter.cut(buffer[:n], ended)
		if limit := p.env.Memory.Pool(); int64(len(cutter.unfinished)) > limit {
			p.readErr = fmt.Errorf("the command of Pipe wrote a line of more than %s", conf.FormatSize(limit))
			return
		}
		select {
		case output <- lines:
		case <-ctx.Done():
			p.readErr = context.Cause(ctx)
			return
		}
	}
}

// lineCutter cuts text that arrives in pieces into lines.
type lineCutter struct{ unfinished []byte }

// cut returns the lines that piece completes. The last piece also completes a line that has no line end.
func (c *lineCutter) cut(piece []byte, isLast bool) (lines []string) {
	for line := range strings.Lines(string(piece)) {
		line, complete := strings.CutSuffix(line, "\n")
		if !complete {
			c.unfinished = append(c.unfinished, line...)
			break
		}
		if len(c.unfinished) > 0 {
			line = string(c.unfinished) + line
			c.unfinished = c.unfinished[:0]
		}
		lines = append(lines, strings.TrimSuffix(line, "\r"))
	}
	if isLast && len(c.unfinished) > 0 {
		lines = append(lines, string(c.unfinished))
	}
	return lines
}
