// Package accesslog parses the access logs of web servers, in the Common Log Format.
package accesslog

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Entry is one request.
type Entry struct {
	Client string
	Time   time.Time // It is in UTC.
	Method string
	Path   string // It has no query.
	Status int
	Bytes  int
}

// ErrMalformed says that a line is not in the Common Log Format.
var ErrMalformed = errors.New("not a line of an access log")

var format = regexp.MustCompile(`^(\S+) \S+ \S+ \[([^\]]+)\] "(\S+) (\S+)[^"]*" (\d{3}) (\d{1,18}|-)(?: |$)`)

// Parse reads one line.
func Parse(line string) (Entry, error) {
	fields := format.FindStringSubmatch(line)
	if fields == nil {
		return Entry{}, ErrMalformed
	}
	at, err := time.Parse("02/Jan/2006:15:04:05 -0700", fields[2])
	if err != nil {
		return Entry{}, ErrMalformed
	}
	path, _, _ := strings.Cut(fields[4], "?")
	status, _ := strconv.Atoi(fields[5])
	size, _ := strconv.Atoi(fields[6]) // A dash means that there was no body, and gives 0.
	return Entry{Client: fields[1], Time: at.UTC(), Method: fields[3], Path: path, Status: status, Bytes: size}, nil
}
