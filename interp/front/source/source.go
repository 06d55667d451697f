// Package source keeps what the user typed, so that errors can point at it.
//
// Each text gets a key that serves as its file name in positions. Units carry those keys in line directives, so a type
// error, a compiler's message and a frame of a backtrace all lead back to a typed line in the same way, in either tier.
package source

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// KeyPrefix starts the file name that //line directives give a text. It is absolute so that no tool resolves it
// against a folder, and it leaves the script's path out of a unit's hash.
const KeyPrefix = "/ferro-input/"

// ModuleFile goes before the name of a file of an imported package, in a backtrace.
const ModuleFile = "/ferro-module:"

// Text is one cell or script.
type Text struct {
	Key     string // its file name in positions
	Name    string // what errors call it
	Content string
}

// Set holds the texts of one shell. It is safe for concurrent use.
type Set struct {
	mu    sync.Mutex
	texts []*Text
}

// Add keeps content under name.
func (s *Set) Add(name, content string) *Text {
	s.mu.Lock()
	defer s.mu.Unlock()
	text := &Text{Key: KeyPrefix + strconv.Itoa(len(s.texts)), Name: name, Content: content}
	s.texts = append(s.texts, text)
	return text
}

// ByKey finds the text that a position's file name stands for. It is nil for generated and library code.
func (s *Set) ByKey(key string) *Text {
	number, typed := strings.CutPrefix(key, KeyPrefix)
	i, err := strconv.Atoi(number)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !typed || err != nil || i < 0 || i >= len(s.texts) {
		return nil
	}
	return s.texts[i]
}

// ByName finds the latest text that was added under a name, or returns nil.
func (s *Set) ByName(name string) *Text {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range slices.Backward(s.texts) {
		if text.Name == name {
			return text
		}
	}
	return nil
}

var anyKey = regexp.MustCompile(KeyPrefix + `\d+`)

// NameFiles replaces each text's key by its name.
func (s *Set) NameFiles(output string) string {
	return anyKey.ReplaceAllStringFunc(output, func(key string) string {
		if text := s.ByKey(key); text != nil {
			return text.Name
		}
		return key
	})
}

// Line returns line n, counting from 1, without its terminator.
func (t *Text) Line(n int) string {
	for line := range strings.Lines(t.Content) {
		n--
		if n == 0 {
			return strings.TrimRight(line, "\r\n")
		}
	}
	return ""
}

// Error is a fault at a place in what the user typed.
type Error struct {
	Pos     token.Position // Column is 0 when only the line is known
	Message string
	Hint    string // what to do about it; may be empty
	Missing string // a name, or a .method, whose declaration might mend it; may be empty
}

// Errorf makes an Error without a hint.
func Errorf(pos token.Position, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// WithHint sets e's hint and returns e.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

func (e *Error) Error() string {
	if e.Hint == "" {
		return e.Message
	}
	return e.Message + "; " + e.Hint
}

// IsTyped reports whether a position's file name stands for something that the user typed.
func IsTyped(file string) bool { return strings.HasPrefix(file, KeyPrefix) }
