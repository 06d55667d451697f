package shell

import (
	"bufio"
	"errors"
	"io"
	"strings"

	"github.com/ferro/ferro/interp/front/syntax"
)

// inputReader gives the inputs: from the editor, or from lines.
type inputReader interface {
	// Read returns one complete input, or io.EOF.
	Read() (string, error)
	// ReadBlock returns all that comes before Ctrl-D.
	ReadBlock() (string, error)
	Close()
}

// lineReader cuts a pipe, or a terminal that cannot move its cursor, into inputs.
type lineReader struct {
	lines   *bufio.Reader
	prompts io.Writer
}

func (r lineReader) Read() (string, error) {
	var input strings.Builder
	for prompt := firstPrompt; ; prompt = morePrompt {
		_, _ = io.WriteString(r.prompts, prompt)
		line, err := r.lines.ReadString('\n')
		input.WriteString(line)
		if err != nil && (input.Len() == 0 || !errors.Is(err, io.EOF)) {
			return "", err
		}
		if err != nil || (prompt == firstPrompt || !surelyGoesOn(line)) && !unfinished(input.String()) {
			return strings.TrimRight(input.String(), "\r\n"), nil
		}
	}
}

// surelyGoesOn spares a long literal from being scanned again at each of its lines.
func surelyGoesOn(line string) bool {
	return strings.HasSuffix(line, ",\n") && !strings.Contains(line, "//")
}

func (r lineReader) ReadBlock() (string, error) {
	block, err := io.ReadAll(r.lines)
	return string(block), err
}

func (lineReader) Close() {}

// unfinished reports whether an input, which may be a command, needs more lines.
func unfinished(input string) bool {
	if inputs := splitTranscript(input); inputs != nil {
		return unfinished(inputs[len(inputs)-1])
	}
	name, argument, isCommand := splitCommand(input)
	if !isCommand {
		return syntax.Unfinished(input)
	}
	c, err := findCommand(name)
	return err == nil && (c.takes == takesCode || c.takes == takesPathOrCode) && syntax.Unfinished(argument)
}
