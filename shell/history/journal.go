package history

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	journalFolder = "journals"
	succeeded     = "ok"
	failed        = "failed"
)

// Journal records each cell before it runs, and then how it ended. A shell that ends in order removes its own,
// and holds a lock on it until then, so one that is there and unlocked was left by a crash.
type Journal struct {
	dir  string
	file *os.File
}

// NewJournal returns a journal in dir that makes its file at the first cell. With dir "" it records nothing.
func NewJournal(dir string) *Journal { return &Journal{dir: dir} }

// Begin records a cell that is about to run. After an error the journal records nothing more.
func (j *Journal) Begin(cell string) error {
	if j.dir == "" {
		return nil
	}
	err := j.open()
	if err == nil {
		_, err = j.file.WriteString(strconv.Quote(cell) + "\n")
	}
	if err != nil {
		j.dir = ""
	}
	return err
}

func (j *Journal) open() (err error) {
	if j.file != nil {
		return nil
	}
	name := fmt.Sprintf("%s-%d", time.Now().UTC().Format("20060102T150405.000000"), os.Getpid())
	j.file, err = openPrivate(filepath.Join(j.dir, journalFolder, name))
	if err != nil {
		return err
	}
	return syscall.Flock(int(j.file.Fd()), syscall.LOCK_EX)
}

// End records how the cell ended.
func (j *Journal) End(ok bool) {
	outcome := failed
	if ok {
		outcome = succeeded
	}
	if j.file != nil {
		_, _ = j.file.WriteString(outcome + "\n") // the next Begin reports a full disk
	}
}

// Remove forgets the cells so far.
func (j *Journal) Remove() {
	if j.file != nil {
		_ = os.Remove(j.file.Name())
		_ = j.file.Close()
		j.file = nil
	}
}

// Crash is what a shell that did not end in order left behind.
type Crash struct {
	Cells   []string // those that succeeded
	Running string   // the one that never ended, if any
	path    string
}

// LastCrash returns the latest crash in dir, or nil. Crashes are forgotten after a week.
func LastCrash(dir string) *Crash {
	if dir == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(dir, journalFolder))
	var latest *Crash
	for _, entry := range slices.Backward(entries) {
		crash := readCrash(filepath.Join(dir, journalFolder, entry.Name()))
		if crash == nil {
			continue
		}
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > 7*24*time.Hour {
			crash.Forget()
		} else if latest == nil && len(crash.Cells) > 0 {
			latest = crash
		}
	}
	return latest
}

func readCrash(path string) *Crash {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil {
		return nil // its shell is running
	}
	data, _ := os.ReadFile(path)
	crash := &Crash{path: path}
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSuffix(line, "\n")
		if line == succeeded && crash.Running != "" {
			crash.Cells = append(crash.Cells, crash.Running)
		}
		crash.Running, _ = strconv.Unquote(line)
	}
	return crash
}

// Forget removes the crashed shell's journal.
func (c *Crash) Forget() { _ = os.Remove(c.path) }
