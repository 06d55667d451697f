package compute

import "io"

// OutputProperty is the job property that says where the job's tasks print, if that is not the process's streams.
// Its value is a route, which only the driver understands. Executors send it back with what is printed.
const OutputProperty = "ferro.job.output"

// Output takes what the tasks of some jobs print.
type Output interface {
	Stdout() io.Writer
	Stderr() io.Writer
}

// Streams returns where the tasks of a job print, given its OutputProperty.
func (e *Env) Streams(route string) (stdout, stderr io.Writer) {
	if route != "" && e.OutputOf != nil {
		if output := e.OutputOf(route); output != nil {
			return output.Stdout(), output.Stderr()
		}
	}
	return e.Stdout, e.Stderr
}
