// Package history keeps what was typed, in files that only the user can read.
//
// History is one file that all shells append their inputs to. A Journal is a file for each running shell, with its
// cells and how each ended. The shell locks its journal and removes it on exit, so an unlocked journal shows a crash,
// whose cells can be run again.
//
// Both hold each input as a Go string literal on one line, and a line that does not parse is skipped. After a failed
// write the shell goes on without the file.
package history

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// Limit is the number of inputs that are remembered.
const Limit = 10000

// Dir returns the folder for history and journals, or "" if there is no home folder.
func Dir() string {
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, "ferro")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return filepath.Join(home, ".local", "state", "ferro")
}

// History is the inputs of this shell and earlier ones. Its file has one Go string literal a line.
type History struct {
	path    string
	loaded  bool
	entries []string
}

// Open returns the history in dir, which it reads only once it is wanted. With dir "" nothing is kept on disk.
func Open(dir string) *History {
	if dir == "" {
		return &History{loaded: true}
	}
	return &History{path: filepath.Join(dir, "history")}
}

// Entries returns the inputs, oldest first. The caller must not change them.
func (h *History) Entries() []string {
	if h.loaded {
		return h.entries
	}
	h.loaded = true
	data, _ := os.ReadFile(h.path) // there is none at first, and Add reports a file that cannot be used
	for line := range strings.Lines(string(data)) {
		if entry, err := strconv.Unquote(strings.TrimSuffix(line, "\n")); err == nil {
			h.entries = append(h.entries, entry)
		}
	}
	h.entries = slices.Compact(h.entries)
	if len(h.entries) > Limit+Limit/4 {
		h.entries = h.entries[len(h.entries)-Limit:]
		h.rewrite()
	}
	return h.entries
}

// Add remembers an input, unless it repeats the last. After an error the history goes on in memory.
func (h *History) Add(entry string) error {
	if entries := h.Entries(); len(entries) > 0 && entries[len(entries)-1] == entry {
		return nil
	}
	h.entries = append(h.entries, entry)
	if h.path == "" {
		return nil
	}
	// Opening it each time keeps several shells appending to the same file, even after one has rewritten it.
	file, err := openPrivate(h.path)
	if err == nil {
		defer file.Close()
		_, err = file.WriteString(strconv.Quote(entry) + "\n")
	}
	if err != nil {
		h.path = ""
	}
	return err
}

// rewrite drops the oldest entries from the file. If it fails, the file just stays long.
func (h *History) rewrite() {
	var data []byte
	for _, entry := range h.entries {
		data = append(strconv.AppendQuote(data, entry), '\n')
	}
	draft := h.path + "." + strconv.Itoa(os.Getpid())
	if os.WriteFile(draft, data, 0o600) != nil || os.Rename(draft, h.path) != nil {
		_ = os.Remove(draft)
	}
}

func openPrivate(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}
