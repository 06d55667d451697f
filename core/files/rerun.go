package files

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/ferro/ferro/core/files/vfs"
)

// ErrSkipped is what Begin and BeginFile return for a save that is not to run. It is no failure.
var ErrSkipped = errors.New("the output is already there")

// Rerun decides which saves to skip while the shell runs code that may have run before.
type Rerun struct {
	// Replay says that each save did succeed before, so appending again would repeat its rows. Without it, only saves
	// that would be refused are skipped.
	Replay bool
	// Report is told of each save that is skipped.
	Report func(message string)

	mu      sync.Mutex
	rebuilt []string // paths that this run has made from nothing, so that its later saves to them are needed
	kept    []string // paths where it has skipped a save, whose rows a later overwrite inside them would lose
}

// UseRerun has the saves that begin before stop is called consult r.
func (s *System) UseRerun(r *Rerun) (stop func()) {
	earlier := s.rerun.Swap(r)
	return func() { s.rerun.Store(earlier) }
}

// Skips reports whether the Rerun that is in use, if any, skips a save to a target.
func (s *System) Skips(operation, target string, mode vfs.Mode, exists bool) bool {
	r := s.rerun.Load()
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	refuses := mode == vfs.Refuse || mode == vfs.NewFile
	// Overwriting one partition would drop what the skipped appends to its table had put there.
	replacesAll := mode == vfs.ReplaceFile || mode == vfs.Replace && !strings.Contains(path.Base(target), "=")
	switch {
	case isWithin(target, r.rebuilt):
		return false
	case !exists || replacesAll && !isWithin(path.Dir(target), r.kept):
		r.rebuilt = append(r.rebuilt, target)
		return false
	case r.Replay:
		r.Report(fmt.Sprintf("%s is not repeated, since %s already has its rows", operation, target))
	case refuses:
		r.Report(fmt.Sprintf(`%s is skipped, and %s keeps the rows that it already has; "mode=overwrite" would replace them`,
			operation, target))
	default:
		return false
	}
	r.kept = append(r.kept, target)
	return true
}

func isWithin(target string, folders []string) bool {
	for _, folder := range folders {
		if strings.HasPrefix(path.Clean(target)+"/", path.Clean(folder)+"/") {
			return true
		}
	}
	return false
}
