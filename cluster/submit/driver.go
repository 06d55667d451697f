package submit

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/ferro/ferro/cluster/transport"
	"github.com/ferro/ferro/core/conf"
)

// orphanGrace is how long a driver whose worker has gone gives its script to stop.
const orphanGrace = 15 * time.Second

// Driver is a job in the process that a worker has started for it.
type Driver struct {
	Job
	launch transport.DriverLaunch
	report *os.File
}

// Receive reads the job from the worker. From then on, the process sends itself SIGTERM when the worker stops it or
// ends. The caller unpacks the job, and then calls Report.
func Receive() (*Driver, error) {
	for _, fd := range []int{transport.LaunchFD, transport.ReportFD} {
		var stat syscall.Stat_t
		if syscall.Fstat(fd, &stat) != nil || stat.Mode&syscall.S_IFMT != syscall.S_IFIFO {
			return nil, errors.New("a driver is started by a worker; run `ferro submit`")
		}
		syscall.CloseOnExec(fd)
	}
	d := &Driver{report: os.NewFile(transport.ReportFD, "report")}
	worker := os.NewFile(transport.LaunchFD, "launch")
	if err := gob.NewDecoder(worker).Decode(&d.launch); err != nil {
		return nil, fmt.Errorf("reading the job from the worker: %w", err)
	}
	go func() {
		_, _ = io.Copy(io.Discard, worker) // However it ends, the worker is done with this driver.
		_ = syscall.Kill(os.Getpid(), syscall.SIGTERM)
		time.Sleep(orphanGrace)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}()
	err := gob.NewDecoder(bytes.NewReader(d.launch.Bundle)).Decode(&d.Job)
	d.launch.Bundle = nil
	return d, err
}

// Unpack checks that this machine has the paths that the job needs, writes its files, and returns its settings.
func (d *Driver) Unpack() (*conf.Conf, error) {
	for _, path := range d.Needed {
		if !exists(path) {
			return nil, fmt.Errorf("%s is on the submitter's machine, and not on the worker's: "+
				"give it with --files, or keep it on a shared mount or in S3", path)
		}
	}
	given, err := d.writeFiles(filepath.Join(d.launch.Scratch[0], "files"))
	if err != nil {
		return nil, fmt.Errorf("--files: %w", err)
	}
	values := map[string]string{}
	for _, layer := range []map[string]string{d.launch.Settings, d.Settings, d.launch.Security.Settings(), {
		conf.MasterURL.Key: "spark://" + strings.Join(d.launch.Masters, ","), conf.DriverID.Key: d.launch.ID,
		conf.LocalDir.Key: strings.Join(d.launch.Scratch, ","), conf.Files.Key: strings.Join(given, ","),
	}} {
		maps.Copy(values, layer)
	}
	if d.Pools != nil {
		values[conf.AllocationFile.Key] = filepath.Join(d.launch.Scratch[0], "fairscheduler.xml")
		if err := os.WriteFile(values[conf.AllocationFile.Key], d.Pools, 0o600); err != nil {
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

// Report tells the worker that the script is about to run or, given an error, why it cannot.
func (d *Driver) Report(err error) {
	defer d.report.Close()
	if err != nil {
		fmt.Fprint(d.report, err)
	} else {
		fmt.Fprint(d.report, transport.DriverReady)
	}
}

// Close removes the scratch folders, which a worker that was killed cannot.
func (d *Driver) Close() {
	for _, dir := range d.launch.Scratch {
		_ = os.RemoveAll(dir) // The worker tries too.
	}
}
