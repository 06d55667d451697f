package host

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ferro/ferro/interp/run/control"
)

// testOperations stand between package testing and users' tests. A failed action is a panic, and testing would end the
// process with it. Here it fails the one test, with the report that the shell would give.
func testOperations() operations {
	return operations{
		"guardTest": func(c *call) { give(c, c.guardTest(argument[func(*testing.T)](c, 0))) },
		"runTests": func(c *call) {
			tests := slices.Clone(argument[[]testing.InternalTest](c, 1))
			for i := range tests {
				tests[i].F = c.guardTest(tests[i].F)
			}
			give(c, testing.RunTests(argument[func(pattern, name string) (bool, error)](c, 0), tests))
		},
	}
}

func (h *Host) guardTest(test func(*testing.T)) func(*testing.T) {
	scope := control.Current()
	return func(t *testing.T) {
		defer scope.NewThread().Enter().Enter()
		returned := false
		defer func() {
			if recovered := recover(); recovered != nil {
				fmt.Fprintln(t.Output(), h.Explain(control.Failed(recovered)))
			}
			// Ctrl-C ends the goroutine without telling testing, which would then panic.
			if !returned && !t.Skipped() {
				t.FailNow()
			}
		}()
		test(t)
		returned = true
	}
}
