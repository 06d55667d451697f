// Package eventlog writes an application's events to a file, and reads them back.
//
// A log is JSON Lines with the names and keys of Spark's. What Spark has no key for has one of ferro's own, and
// since tasks can take less than a millisecond, Spark's times come with finer ones. The structs in records.go are
// the format: a key may be added, and any other change needs a new Version.
package eventlog

import (
	"fmt"
	"net/url"
	"strings"
)

const (
	// Version is that of the format. It is on the first line of each log.
	Version = 1
	// Extension ends the name of a log, after the application's id.
	Extension = ".jsonl"

	logStartName = "SparkListenerLogStart"
	droppedName  = "FerroListenerEventsDropped"
)

// LocalPath turns a folder's name, which may be a file: URL, into a path.
func LocalPath(dir string) (string, error) {
	if strings.HasPrefix(dir, "file:") {
		parsed, err := url.Parse(dir)
		if err != nil {
			return "", err
		}
		return parsed.Path + parsed.Opaque, nil
	}
	if strings.Contains(dir, "://") {
		return "", fmt.Errorf("event logs are kept in a local folder, and %s is not one", dir)
	}
	return dir, nil
}
