// Package vfs is the seam between file formats and the places that hold files.
package vfs

import (
	"context"
	"fmt"
	"io"
)

// FS is a place that holds files. Paths are absolute and use slashes. A missing path gives fs.ErrNotExist.
type FS interface {
	Stat(ctx context.Context, path string) (Info, error)
	// List returns what is directly inside a folder, sorted by name.
	List(ctx context.Context, dir string) ([]Info, error)
	// Open fails if the file is no longer the one that was listed.
	Open(ctx context.Context, file Info) (File, error)

	// Prepare starts a save and returns it with UniqueNames and Staging filled in.
	Prepare(ctx context.Context, save Save) (Save, error)
	// Create starts a file that no reader sees until it is published. Attempts may use the same name at once.
	Create(ctx context.Context, save Save, name string) (Draft, error)
	// Publish shows exactly these files, then the success marker, and discards the save's other drafts.
	Publish(ctx context.Context, save Save, files []Staged) error
	// Discard removes whatever the save has not published.
	Discard(ctx context.Context, save Save) error
}

// Info describes a file or a folder.
type Info struct {
	Path    string
	Size    int64
	Dir     bool
	Link    bool   // reached through a symbolic link
	Version string // changes when the file is replaced
}

// File is an open file. Reading it in order is the fast way.
type File interface {
	io.ReaderAt
	io.Closer
}

// Mode says what a save does about a folder that exists.
type Mode int

// The modes.
const (
	Refuse Mode = iota
	Replace
	ReplaceFolders // only the folders that the save writes files to
	Append
)

// SuccessMarker is the empty file that marks a folder as complete.
const SuccessMarker = "_SUCCESS"

// Save is a folder that is being written.
type Save struct {
	Dir         string
	ID          string
	Mode        Mode
	UniqueNames bool   // each file's name holds ID, since it will lie beside older files
	Staging     string // where drafts wait, if the file system needs such a place
}

// Draft is a file that is being written. It ends with one call of Finish or Abandon.
type Draft interface {
	io.Writer
	Finish() (Staged, error)
	Abandon()
}

// Staged is a finished draft.
type Staged struct {
	Name  string   // relative to the save's folder
	Token string   // how the file system finds the draft
	Parts []string // the tags of its pieces, where it was uploaded in pieces
}

// ExistsError is the refusal to save over a folder.
func ExistsError(dir string) error {
	return fmt.Errorf(`output folder %s already exists; give "mode=overwrite" or "mode=append", or another folder`, dir)
}

// ChangedError reports a file that is not the one whose splits were planned.
func ChangedError(path string) error {
	return fmt.Errorf("%s has changed since this RDD first listed it; declare the RDD again to read the new contents",
		path)
}
