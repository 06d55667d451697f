package vfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strings"
)

// Store is an FS that saves can be committed to. Names are relative to the folder that they come with.
// Whatever a method has done survives a power cut once the method returns.
type Store interface {
	FS

	// Prepare starts a save, removes the drafts of saves whose drivers have died, and fills in the fields that are
	// the store's to choose. Other saves leave this one's drafts alone until release is called or the process ends.
	Prepare(ctx context.Context, save Save) (prepared Save, release func(), err error)
	// Discard removes the drafts that the save has not published. Names are those that its tasks may have used,
	// for a store that cannot find drafts otherwise.
	Discard(ctx context.Context, save Save, names []string) error

	// Walk yields the names of the files below a folder, drafts aside. It may also yield folders, each with a
	// slash at its end. A folder that does not exist is empty.
	Walk(ctx context.Context, dir string) iter.Seq2[string, error]
	// Markers returns the entries of List for which IsMarker is true, without listing the rest.
	Markers(ctx context.Context, dir string) ([]Info, error)

	// WriteRecord replaces the folder's commit record in one step, provided that the present one is previous.
	// Otherwise it returns ErrConflict. Nil stands for no record, in either argument.
	WriteRecord(ctx context.Context, dir string, previous, next []byte) error
	// Publish gives drafts their names, one by one.
	Publish(ctx context.Context, save Save, files []Staged) error
	// Withdraw deletes files whether they have been published or not, so that none can be published afterwards.
	// It needs only the Dir and ID of the save, and the Name and Token of each file.
	Withdraw(ctx context.Context, save Save, files []Staged) error
	// Remove deletes names that Walk gave. Those that are gone already are no error.
	Remove(ctx context.Context, dir string, names []string) error
	// MarkSuccess writes the folder's SuccessMarker.
	MarkSuccess(ctx context.Context, dir string) error

	// PublishFile publishes the only file of a save whose Mode is NewFile or ReplaceFile, in one step.
	PublishFile(ctx context.Context, save Save, file Staged) error
}

// FolderMover is a Store that can move a whole folder in one step.
type FolderMover interface {
	// MoveIn makes the save's folder with these files and a SuccessMarker. If the folder exists it reports false,
	// and the files are still drafts.
	MoveIn(ctx context.Context, save Save, files []Staged) (moved bool, err error)
	// Swap puts such a folder in the place of the one that exists. Save.Swappable must be set.
	Swap(ctx context.Context, save Save, files []Staged) error
}

// ErrConflict says that a commit record was not the one that its writer expected.
var ErrConflict = errors.New("another save has taken over the folder")

// The names of the files that say what state a folder is in.
const (
	SuccessMarker = "_SUCCESS"      // empty; the folder is complete
	RecordName    = "_ferro_commit" // a commit has begun and not ended
	// IncompletePrefix starts the name of an empty object that ferro's first release left in S3 when it was killed
	// in a commit. It does not say which files are old and which are new.
	IncompletePrefix = "_INCOMPLETE-"
)

// Mode says what a save does about what is already there.
type Mode int

// The modes.
const (
	Refuse Mode = iota
	Replace
	ReplaceFolders // only the folders that the save writes files to
	Append

	NewFile     // one file in the folder, which must not exist yet
	ReplaceFile // one file in the folder
	Scratch     // drafts that the driver reads back and never publishes, so that they need no sync
)

// OneFile reports whether the mode is one of those that serve to write a single file.
func (m Mode) OneFile() bool { return m == NewFile || m == ReplaceFile || m == Scratch }

// Save is a folder that is being written.
type Save struct {
	Dir  string
	ID   string
	Mode Mode

	// Prepare fills in the rest.
	UniqueNames bool   // each file's name holds ID, since it will lie beside older files
	Swappable   bool   // FolderMover.Swap can replace the folder
	Staging     string // the store's own note of where the drafts wait
}

// ExistsError is the refusal to save over a folder.
func ExistsError(dir string) error {
	return &existsError{fmt.Sprintf(
		`output folder %s already exists; give "mode=overwrite" or "mode=append", or another folder`, dir)}
}

// FileExistsError is the refusal to write over a file.
func FileExistsError(path string) error {
	return &existsError{fmt.Sprintf(`%s already exists; give "mode=overwrite", or another name`, path)}
}

type existsError struct{ message string }

func (e *existsError) Error() string { return e.message }

func (*existsError) Unwrap() error { return fs.ErrExist }

// IsMarker reports whether a name is one of those that say what state a folder is in.
func IsMarker(name string) bool {
	return name == SuccessMarker || name == RecordName || strings.HasPrefix(name, IncompletePrefix)
}
