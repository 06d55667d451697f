package transport

// DriverLaunch describes a submitted driver to its process, which reads it in gob from LaunchFD. The process exits
// when that pipe closes. So neither the secret nor a setting or argument is in a command line, environment or file.
type DriverLaunch struct {
	ID       string // The driver's id, a slash, and the number of the attempt.
	Masters  []string
	Scratch  []string          // Folders of its own, which go when it does.
	Settings map[string]string // The worker's MachineSettings.
	Security Security
	Bundle   []byte
}

// The descriptors of the pipes between a worker and a driver that it starts.
const (
	LaunchFD = 3
	// ReportFD takes one report and is then closed. The report is DriverReady, or else says why the job cannot run here.
	ReportFD = 4
)

// DriverReady is the report of a driver that is about to run its script.
const DriverReady = "ready"
