package commit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/ferro/ferro/core/files/vfs"
)

// version is that of the record's format. A later release must go on reading every earlier one.
const version = 1

type state string

const (
	pending   state = "pending"   // readers ignore Add
	committed state = "committed" // readers ignore Remove
	ended     state = "ended"     // the same as no record
)

// record is the content of vfs.RecordName, as JSON.
type record struct {
	Version     int        `json:"version"`
	State       state      `json:"state"`
	Owner       vfs.Owner  `json:"owner"`                 // who is working on it
	Save        string     `json:"save,omitempty"`        // the ID of the save that began it
	WasComplete bool       `json:"wasComplete,omitempty"` // the folder had a success marker
	Add         []addition `json:"add,omitempty"`
	Remove      []name     `json:"remove,omitempty"`
}

type addition struct {
	Name  name   `json:"name"`
	Draft string `json:"draft"` // its vfs.Staged.Token
}

// name is relative to the record's folder. It is stored escaped as in a URL, since JSON can only hold UTF-8.
type name string

func (n name) MarshalText() ([]byte, error) {
	return []byte((&url.URL{Path: string(n)}).EscapedPath()), nil
}

// UnmarshalText refuses a name that leads out of the folder, since the next save deletes what a record names.
func (n *name) UnmarshalText(text []byte) error {
	plain, err := url.PathUnescape(string(text))
	if err == nil && (plain == "" || slices.Contains(strings.Split(plain, "/"), "..")) {
		err = fmt.Errorf("%q is not inside the folder", plain)
	}
	*n = name(plain)
	return err
}

func convert[To, From ~string](from []From) []To {
	to := make([]To, len(from))
	for i, text := range from {
		to[i] = To(text)
	}
	return to
}

func additions(files []vfs.Staged) []addition {
	add := make([]addition, len(files))
	for i, file := range files {
		add[i] = addition{name(file.Name), file.Token}
	}
	return add
}

func (r record) staged() []vfs.Staged {
	files := make([]vfs.Staged, len(r.Add))
	for i, added := range r.Add {
		files[i] = vfs.Staged{Name: string(added.Name), Token: added.Draft}
	}
	return files
}

// complete reports whether the table that readers see is the result of a save that succeeded.
func (r record) complete() bool { return r.State == committed || r.WasComplete }

func (r record) encode() ([]byte, error) { return json.Marshal(r) }

func decode(content []byte) (r record, err error) {
	var header struct{ Version int }
	if json.Unmarshal(content, &header) == nil && header.Version > version {
		return r, fmt.Errorf("is of version %d, and this ferro reads up to version %d: use the release that wrote it",
			header.Version, version)
	}
	err = json.Unmarshal(content, &r)
	known := r.Version > 0 && slices.Contains([]state{pending, committed, ended}, r.State)
	if err != nil || !known || strings.Contains(r.Save, "/") {
		return record{}, errors.New("is damaged, so ferro cannot tell the folder's old files from its new ones; " +
			"delete it to read them all")
	}
	return r, nil
}

// errMoving says that a commit went on while the folder was being looked at.
var errMoving = errors.New("a save is changing the folder")

func readRecord(ctx context.Context, store vfs.FS, info vfs.Info) (record, []byte, error) {
	content, err := readAll(ctx, store, info)
	if _, changed := errors.AsType[vfs.ChangedError](err); changed || errors.Is(err, fs.ErrNotExist) {
		return record{}, nil, errMoving
	} else if err != nil {
		return record{}, nil, err
	}
	r, err := decode(content)
	if err != nil {
		return record{}, nil, fmt.Errorf("the commit record %s %w", info.Path, err)
	}
	return r, content, nil
}

func readAll(ctx context.Context, store vfs.FS, info vfs.Info) ([]byte, error) {
	file, err := store.Open(ctx, info)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := make([]byte, info.Size+1)
	n, err := file.ReadAt(content, 0)
	if err == nil { // a longer record has taken its place
		return nil, vfs.ChangedError(info.Path)
	} else if err != io.EOF { //nolint:errorlint // a wrapped EOF is a failure
		return nil, err
	}
	return content[:n], nil
}

func findMarker(markers []vfs.Info, base string) (vfs.Info, bool) {
	for _, marker := range markers {
		if path.Base(marker.Path) == base {
			return marker, true
		}
	}
	return vfs.Info{}, false
}

// enclosingTables returns the folders that dir may be a partition of: the parent of each column=value folder at the end
// of its path. It does not use path.Dir, which would clean the slashes of s3://.
func enclosingTables(dir string) (tables []string) {
	for {
		slash := strings.LastIndexByte(dir, '/')
		if slash <= 0 || !strings.Contains(dir[slash:], "=") {
			return tables
		}
		dir = dir[:slash]
		tables = append(tables, dir)
	}
}
