package interp_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func awaitFile(path string) {
	for {
		if _, err := os.Stat(path); err == nil {
			return
		}
		time.Sleep(time.Millisecond)
	}
}

// Each case makes one file when it starts and, from a deferred call, another when its goroutine has really ended.
func TestInterruptEndsRunningCode(t *testing.T) {
	for _, tier := range []string{"interpreted", "native"} {
		t.Run(tier, func(t *testing.T) {
			sh, dir := newShell(t, "ferro.tier="+tier), t.TempDir()
			sh.expect(fmt.Sprintf(`kept := sc.Range(0, 1, 1).Cache()
				func touch(name string) { os.WriteFile(%q + "/" + name, nil, 0o600) }
				func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
				func endless(name string) {
					defer touch(name + " ended")
					touch(name)
					switch strings.Fields(name)[0] {
					case "loop":
						for { Try(() => { for {} }) }
					case "sleep":
						time.Sleep(time.Hour)
					case "recursion":
						fib(100)
					}
				}`, dir), "")
			for _, what := range []string{"loop", "sleep", "recursion"} {
				for where, code := range map[string]string{"cell": "endless(%q)",
					"task": "Try(() => kept.Foreach(_ => endless(%q)))"} {
					name := what + " in a " + where
					ctx, interrupt := context.WithCancelCause(t.Context())
					go func() {
						awaitFile(filepath.Join(dir, name))
						interrupt(errors.New("interrupted"))
					}()
					if got := sh.enterUntil(ctx, fmt.Sprintf(code, name)); !strings.HasPrefix(got, "error: interrupted") {
						t.Fatalf("%s: %s", name, got)
					}
					awaitFile(filepath.Join(dir, name+" ended"))
				}
			}
			sh.expect("kept.Count()", "= 1")
		})
	}
}

func TestABlockedCellIsLeftBehind(t *testing.T) {
	sh := newShell(t)
	ctx, interrupt := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer interrupt()
	if got := sh.enterUntil(ctx, "select {}"); !strings.HasPrefix(got, "error: ") {
		t.Fatal(got)
	}
	sh.expect("1 + 1", "= 2")
}

func TestAGoroutineThatOutlivesItsCellIsReported(t *testing.T) {
	sh := newShell(t)
	sh.expect("start := make(chan bool); go func() { <-start; panic(`late`) }()", "")
	report := sh.enter("close(start)")
	for !strings.Contains(report, "cell 1:1") {
		time.Sleep(time.Millisecond)
		report += sh.printed()
	}
	if !strings.HasPrefix(report, "error: in a goroutine: late") {
		t.Error(report)
	}
}
