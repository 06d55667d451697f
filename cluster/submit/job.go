package submit

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// maxBundle limits a job's code and files together, since the master and workers hold them in memory.
const maxBundle = 256 * conf.MiB

var errTooLarge = fmt.Errorf("the job's code and --files come to over %s; put large files on a shared mount or in S3",
	conf.FormatSize(maxBundle))

// Job is all that a submitted driver is given.
type Job struct {
	Code     []byte   // The scripts and what was compiled from them.
	Args     []string // The script's path, as it was typed, and its arguments.
	Settings map[string]string

	Given []string // Where each path of --files is in the driver's working folder.
	Files []File   // What those paths hold, with each folder before its contents.
	// SettingFiles holds the files that settings name and that the driver reads, by the setting's key.
	SettingFiles map[string][]byte
	// Needed lists the absolute paths that the job names and that the submitter can see. The driver must see them too.
	Needed []string

	size int64 // Of the Files.
}

// File is a file or a folder of --files.
type File struct {
	Path    string
	Mode    fs.FileMode
	Content []byte
}

// NewJob reads the files that the settings name. The caller adds the code.
func NewJob(c *conf.Conf, args []string) (job *Job, err error) {
	job = &Job{Args: args, Settings: c.All(), SettingFiles: map[string][]byte{}}
	maps.DeleteFunc(job.Settings, func(key, _ string) bool { return staysWithSubmitter(key) })
	naming := []conf.Setting[string]{conf.AllocationFile}
	if conf.MasterURL.Get(c).Kind == conf.Kubernetes {
		naming = append(naming, conf.KubePodTemplate)
	}
	for _, setting := range naming {
		if path := setting.Get(c); path != "" {
			job.SettingFiles[setting.Key], err = os.ReadFile(path)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", setting.Key, err)
			}
		}
	}
	for _, path := range conf.Files.Get(c) {
		if err := job.give(path); err != nil {
			return nil, fmt.Errorf("--files: %w", err)
		}
	}
	return job, job.checkArguments()
}

// staysWithSubmitter reports whether a setting describes the submitter's machine, and not the job.
func staysWithSubmitter(key string) bool {
	switch key {
	case conf.UIEnabled.Key:
		return false
	case conf.Files.Key, conf.AllocationFile.Key, conf.LocalDir.Key, conf.KubeContext.Key, conf.KubeCACertFile.Key,
		conf.KubeClientCertFile.Key, conf.KubeClientKeyFile.Key, conf.KubeTokenFile.Key:
		return true
	}
	return transport.IsSecuritySetting(key) || slices.Contains(transport.MachineSettings, key) ||
		strings.HasPrefix(key, "ferro.deploy.")
}

// give adds a path of --files. One that is inside the working folder keeps its place there, so that the script can
// also open it by that path.
func (j *Job) give(path string) error {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	place := filepath.Clean(path)
	if !filepath.IsLocal(place) || place == "." {
		place = filepath.Base(absolute)
	}
	if slices.ContainsFunc(j.Given, func(other string) bool { return filepath.Base(other) == filepath.Base(place) }) {
		return fmt.Errorf("two paths end in %s, so FilePath could not tell them apart", filepath.Base(place))
	}
	j.Given = append(j.Given, place)
	return j.read(absolute, place)
}

// read follows symbolic links. The system ends a circle of them with an error.
func (j *Job) read(path, place string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		j.size += info.Size()
		if j.size > maxBundle {
			return errTooLarge
		}
		content, err := os.ReadFile(path)
		j.Files = append(j.Files, File{place, info.Mode(), content})
		return err
	case !info.IsDir():
		return fmt.Errorf("%s is neither a file nor a folder", path)
	}
	j.Files = append(j.Files, File{Path: place, Mode: info.Mode()})
	entries, err := os.ReadDir(path)
	for i := 0; i < len(entries) && err == nil; i++ {
		err = j.read(filepath.Join(path, entries[i].Name()), filepath.Join(place, entries[i].Name()))
	}
	return err
}

// Encode returns the job's bundle.
func (j *Job) Encode() ([]byte, error) {
	if j.size+int64(len(j.Code)) > maxBundle {
		return nil, errTooLarge
	}
	var bundle bytes.Buffer
	err := gob.NewEncoder(&bundle).Encode(j)
	return bundle.Bytes(), err
}
