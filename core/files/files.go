// Package files reads and saves RDDs' files. Inputs, splits, jobs and parts are plain data, so the driver
// can plan and commit while executors read and write.
//
// Reading is Declare and Plan on the driver, then Open in each task. Saving is Begin on the driver, Create in
// each task attempt, then Commit or Abort on the driver.
package files

import (
	"cmp"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ferro/ferro/core/files/s3"
	"github.com/ferro/ferro/core/files/vfs"
	"github.com/ferro/ferro/core/files/web"
)

// Settings are the parts of the configuration that concern files. The zero value has the defaults.
type Settings struct {
	Encoding          string // of text whose reader names none
	MaxRecordSize     int    // bytes in a line, a record or a whole file
	MaxPartitionBytes int64  // of CSV or JSON
	ScratchDir        string // for downloads, and for a file on its way to standard output or S3
	S3                S3Settings
}

// S3Settings say where s3:// and s3a:// paths lead.
type S3Settings = s3.Settings

// System reaches files for one driver or executor. It is safe for concurrent use.
type System struct {
	// Local holds the paths that have no scheme. It may be replaced before the first use.
	Local vfs.FS

	settings Settings
	s3       *s3.FS
	web      *web.Client
	rerun    atomic.Pointer[Rerun]
	staged   sync.Map // by the ID of each save that has not ended, the func() that releases it
}

// New does no I/O.
func New(settings Settings) *System {
	settings.MaxRecordSize = cmp.Or(settings.MaxRecordSize, 256<<20)
	settings.MaxPartitionBytes = cmp.Or(settings.MaxPartitionBytes, 128<<20)
	settings.ScratchDir = cmp.Or(settings.ScratchDir, os.TempDir())
	return &System{Local: vfs.Local{}, settings: settings, s3: s3.New(settings.S3), web: web.New(settings.ScratchDir)}
}

// Close removes the files that have been downloaded.
func (s *System) Close() error { return s.web.Close() }

// holder finds the file system of an absolute path.
func (s *System) holder(path string) (vfs.FS, error) {
	scheme, _, ok := strings.Cut(path, "://")
	if !ok || strings.HasPrefix(path, "/") {
		return s.Local, nil
	}
	if scheme == "s3" || scheme == "s3a" {
		return s.s3, nil
	}
	return nil, fmt.Errorf("%s: cannot reach %s:// paths, only local files, s3:// and https://", path, scheme)
}

// store finds the file system of an absolute path that is to be written.
func (s *System) store(path string) (vfs.Store, error) {
	holder, err := s.holder(path)
	store, ok := holder.(vfs.Store)
	if err == nil && !ok {
		err = fmt.Errorf("%s cannot be saved to from an executor", path)
	}
	return store, err
}

// Stats count what a task has read or written.
type Stats struct {
	Bytes   int64 // as stored
	Records int64
	Dropped int64 // by mode=DROPMALFORMED
	Guarded int64 // CSV cells saved with a ' before them, so that a spreadsheet does not run them
}
