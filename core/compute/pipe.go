package compute

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/storage"
)

// errUnread says that the command has closed its input, as head does.
// Its exit status decides whether that is a failure.
var errUnread = errors.New("the command reads no more")

// pipe stores the command's output while the task feeds it, and passes that on once the command has succeeded.
func (o *operator) pipe() error {
	output := o.newSpill(o.node.Type, 1)
	defer output.remove()
	collector := &lineCollector{to: output.writer}
	if err := o.runCommand(collector); err != nil {
		return err
	}
	if err := cmp.Or(collector.finish(), output.seal()); err != nil {
		return err
	}
	return output.part(0)(o.yield)
}

func (o *operator) runCommand(output *lineCollector) error {
	ctx, kill := context.WithCancel(o.Context)
	defer kill()
	name := o.node.Command[0]
	command := exec.CommandContext(ctx, name, o.node.Command[1:]...)
	command.Stdout, command.Stderr = output, &o.stderr
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C is for the foreground job alone
	command.WaitDelay = time.Second                           // for children of the command that keep its output open
	stdin, err := command.StdinPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		if strings.Contains(name, " ") {
			err = fmt.Errorf(`%w; give each argument by itself, as in Pipe("wc", "-l")`, err)
		}
		return fmt.Errorf("cannot run the command of Pipe: %w", err)
	}
	defer func() {
		if command.ProcessState == nil {
			kill()
			_ = command.Wait() // the task has already failed
		}
	}()
	input := bufio.NewWriterSize(stdin, 64<<10)
	err = o.each(func(rows batch.Slice) error {
		for _, line := range batch.As[string](rows) {
			_, _ = input.WriteString(line) // the next write repeats the error
			if input.WriteByte('\n') != nil {
				return errUnread
			}
		}
		return nil
	})
	if err != nil && !errors.Is(err, errUnread) {
		return err
	}
	_ = input.Flush() // as for errUnread
	stdin.Close()
	if err := command.Wait(); err != nil {
		return cmp.Or(output.err, fmt.Errorf("the command %s of Pipe failed: %w", name, err))
	}
	return nil
}

// lineCollector cuts what is written to it into lines.
type lineCollector struct {
	to      *storage.Writer
	partial []byte
	err     error
}

func (c *lineCollector) Write(p []byte) (int, error) {
	var lines []string
	for line := range strings.Lines(string(p)) {
		line, complete := strings.CutSuffix(line, "\n")
		if !complete {
			c.partial = append(c.partial, line...)
			break
		}
		if len(c.partial) > 0 {
			line, c.partial = string(c.partial)+line, c.partial[:0]
		}
		lines = append(lines, strings.TrimSuffix(line, "\r"))
	}
	c.err = c.to.Write(0, batch.Of(lines))
	return len(p), c.err
}

func (c *lineCollector) finish() error {
	if len(c.partial) == 0 {
		return nil
	}
	return c.to.Write(0, batch.Of([]string{string(c.partial)}))
}
