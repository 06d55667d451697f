package submit

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/ferro/ferro/core/conf"
)

// Driver is a job in the process that was started for it. That process calls Unpack and Report, runs the script, and
// calls Finish.
type Driver struct {
	Job
	Host
	place Place
}

// Host is what has started a driver: a worker, or Kubernetes.
type Host interface {
	// Report says that the script is about to run or, given an error, why it cannot.
	Report(err error)
	// Finish cleans up after a driver that ended with the given status, and returns the status to exit with.
	Finish(status int) int
}

// Place describes the machine or pod that a driver runs in.
type Place struct {
	Name    string   // It completes "the path is on the submitter's machine, and not …".
	Scratch []string // Folders of the driver's own, which go when it does.
	// The job's settings override Defaults, and Overrides override those.
	Defaults, Overrides map[string]string
}

// NewDriver opens a bundle.
func NewDriver(bundle []byte, place Place, host Host) (*Driver, error) {
	d := &Driver{Host: host, place: place}
	return d, gob.NewDecoder(bytes.NewReader(bundle)).Decode(&d.Job)
}

// Unpack checks that this machine has the paths that the job needs, writes its files, and returns its settings.
func (d *Driver) Unpack() (*conf.Conf, error) {
	for _, path := range d.Needed {
		if !exists(path) {
			return nil, fmt.Errorf("%s is on the submitter's machine, and not %s: "+
				"give it with --files, or keep it on a shared mount or in S3", path, d.place.Name)
		}
	}
	scratch := d.place.Scratch
	given, err := d.writeFiles(filepath.Join(scratch[0], "files"))
	if err != nil {
		return nil, fmt.Errorf("--files: %w", err)
	}
	values := map[string]string{conf.LocalDir.Key: strings.Join(scratch, ","), conf.Files.Key: strings.Join(given, ",")}
	for _, layer := range []map[string]string{d.place.Defaults, d.Settings, d.place.Overrides} {
		maps.Copy(values, layer)
	}
	for key, content := range d.SettingFiles {
		values[key] = filepath.Join(scratch[0], key)
		if err := os.WriteFile(values[key], content, 0o600); err != nil {
			return nil, err
		}
	}
	return conf.FromMap(values)
}

// writeFiles puts the files in a scratch folder, and only links to them in the working folder. So the worker can tell
// them from what the script writes there, which it keeps.
func (d *Driver) writeFiles(root string) (given []string, err error) {
	for _, file := range d.Files {
		path := filepath.Join(root, file.Path)
		if file.Mode.IsDir() {
			err = errors.Join(os.MkdirAll(path, 0o700), os.MkdirAll(file.Path, 0o700))
		} else if !exists(path) { // It may have been given both by itself and in a folder.
			err = errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.MkdirAll(filepath.Dir(file.Path), 0o700),
				os.WriteFile(path, file.Content, file.Mode.Perm()&0o700|0o600), os.Symlink(path, file.Path))
		}
		if err != nil {
			return nil, err
		}
	}
	for _, place := range d.Given {
		given = append(given, filepath.Join(root, place))
	}
	d.Files = nil
	return given, nil
}
