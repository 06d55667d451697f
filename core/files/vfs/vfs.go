// Package vfs is the seam between file formats and the places that hold files: disks, S3 and web servers.
//
// An FS is what tasks need. A Store adds the steps that the driver's commit protocol (package commit) is made of.
// Paths are absolute and use slashes. A missing path gives fs.ErrNotExist.
package vfs

import (
	"context"
	"fmt"
	"io"
	"time"
)

// FS is a place that holds files.
type FS interface {
	Stat(ctx context.Context, path string) (Info, error)
	// List returns what is directly inside a folder, sorted by name.
	List(ctx context.Context, dir string) ([]Info, error)
	// Open fails if the file is no longer the one that was listed.
	Open(ctx context.Context, file Info) (File, error)
	// Create starts a file that no reader sees until it is published. Attempts may use the same name at once.
	Create(ctx context.Context, save Save, name string) (Draft, error)
}

// Info describes a file or a folder.
type Info struct {
	Path    string
	Source  string // if Path is a URL: the URL with its secrets, or the path of the driver's download
	Size    int64
	Dir     bool
	Link    bool   // reached through a symbolic link
	Version string // changes when the file is replaced
	// Modified is in nanoseconds since 1970. Unlike Version, it tells one empty file from the next.
	Modified int64
}

// Age is how long ago the file was last written.
func (i Info) Age() time.Duration { return time.Since(time.Unix(0, i.Modified)) }

// File is an open file. Reading it in order is the fast way.
type File interface {
	io.ReaderAt
	io.Closer
}

// Draft is a file that is being written. It ends with one call of Finish or Abandon.
type Draft interface {
	io.Writer
	// Finish returns once the bytes are on stable storage.
	Finish() (Staged, error)
	Abandon()
}

// Staged is a finished draft.
type Staged struct {
	Name  string   // relative to the save's folder
	Token string   // how the file system finds the draft
	Parts []string // the tags of its pieces, where it was uploaded in pieces
	Size  int64    // of those pieces
}

// ChangedError reports the path of a file that is not the one whose splits were planned.
type ChangedError string

func (path ChangedError) Error() string {
	return fmt.Sprintf("%s has changed since this RDD first listed it; declare the RDD again to read the new contents",
		string(path))
}
