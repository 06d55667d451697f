// Package weblog parses the lines of a web server's log.
package weblog

import (
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Format is the layout of a line.
//
//go:embed format.txt
var Format string

// ErrShort is the error for a line that has too few fields.
var ErrShort = errors.New("weblog: short line")

var errStatus = errors.New("weblog: bad status")

// IsBadStatus reports whether err is about a status that is no number.
func IsBadStatus(err error) bool { return errors.Is(err, errStatus) }

// Entry is one request.
type Entry struct {
	Path   string
	status int
}

// Status returns the HTTP status.
func (e Entry) Status() int { return e.status }

// Parse reads a path and a status.
func Parse(line string) (Entry, error) {
	path, text, ok := strings.Cut(line, " ")
	if !ok {
		return Entry{}, fmt.Errorf("%q: %w", line, ErrShort)
	}
	status, err := strconv.Atoi(text)
	if err != nil {
		return Entry{}, errStatus
	}
	return Entry{path, status}, nil
}

// MustParse is Parse for lines that are known to be good.
func MustParse(line string) Entry {
	entry, err := Parse(line)
	if err != nil {
		panic(err)
	}
	return entry
}

// Client cannot go from one process to another.
type Client struct{ requests chan string }

// Dial makes a client.
func Dial() *Client { return &Client{make(chan string, 1)} }

// Capacity says how many requests may wait.
func (c *Client) Capacity() int { return cap(c.requests) }
