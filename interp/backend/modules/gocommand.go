package modules

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"time"
)

// goCommand runs the go command for the project and returns what it printed. Each line of its standard error is offered
// to takeLine, which may be nil. The lines that are not taken are the cause if the command fails.
func (b *build) goCommand(ctx context.Context, takeLine func(string) bool, args ...string) ([]byte, error) {
	cmd := b.tool.Command(ctx, args...)
	cmd.Dir = b.dir
	cmd.Env = append(cmd.Env, "GO111MODULE=on", "GOWORK="+cmp.Or(b.workFile, "off"), "PWD="+b.dir)
	cmd.Env = append(cmd.Env, "GOFLAGS="+strings.Join(b.flags, " "))
	var stdout bytes.Buffer
	cmd.Stdout = &stdout
	stderr, err := cmd.StderrPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	cause := b.readMessages(stderr, takeLine)
	if err := cmd.Wait(); ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, errors.New(cmp.Or(cause, "the go command failed: "+err.Error()))
	}
	return stdout.Bytes(), nil
}

func (b *build) readMessages(stderr io.Reader, takeLine func(string) bool) string {
	var others strings.Builder
	for reader := bufio.NewReader(stderr); ; {
		line, err := reader.ReadString('\n')
		if text := strings.TrimSpace(line); strings.HasPrefix(text, "go: downloading ") {
			b.notify(strings.TrimPrefix(text, "go: "))
		} else if takeLine == nil || !takeLine(text) {
			others.WriteString(line)
		}
		if err != nil {
			return strings.TrimSpace(others.String())
		}
	}
}

// quote makes one field of GOFLAGS or -toolexec. The go command knows no escapes there.
func quote(field string) string {
	if strings.Contains(field, "'") {
		return `"` + field + `"`
	}
	return "'" + field + "'"
}

// A build that has taken firstReport is reported, and again after every reportEvery.
const (
	firstReport = time.Second
	reportEvery = 5 * time.Second
)

// progress follows the packages that go list -v names as it starts to compile each.
type progress struct {
	known   map[string]bool
	started atomic.Int64
	latest  atomic.Pointer[string]
	done    chan struct{}
}

func (b *build) watchProgress(paths []string, packages []Package) *progress {
	p := &progress{known: map[string]bool{}, done: make(chan struct{})}
	for _, pkg := range packages {
		p.known[pkg.Path] = true
	}
	title := paths[0]
	if len(paths) > 1 {
		title += fmt.Sprintf(" and %d more", len(paths)-1)
	}
	go func() {
		for wait := firstReport; ; wait = reportEvery {
			select {
			case <-p.done:
				return
			case <-time.After(wait):
			}
			if latest := p.latest.Load(); latest != nil {
				b.notify(fmt.Sprintf("building %s: %d of at most %d packages, now %s",
					title, p.started.Load(), len(packages), *latest))
			}
		}
	}()
	return p
}

func (p *progress) takeLine(line string) bool {
	if p.known[line] {
		p.started.Add(1)
		p.latest.Store(&line)
	}
	return p.known[line]
}

func (p *progress) stop() { p.done <- struct{}{} }
