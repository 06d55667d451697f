package shell

import (
	"strings"
	"unicode"

	"github.com/ferro/ferro/interp/front/syntax"
)

// cellPart is one command of a notebook's cell, or the code between two commands, as a range of bytes.
type cellPart struct{ start, end int }

// padded returns the part's text. Code gets a blank line for each line above it, so errors have the cell's own lines.
func (p cellPart) padded(cell string) string {
	return strings.Repeat("\n", strings.Count(cell[:p.start], "\n")) + cell[p.start:p.end]
}

// splitCell cuts a cell into commands and runs of code. There is always at least one part.
func splitCell(cell string) (parts []cellPart) {
	part := cellPart{}
	for line := range strings.Lines(cell) {
		if startsPart(cell[part.start:part.end], line) {
			parts, part = append(parts, part), cellPart{part.end, part.end}
		}
		part.end += len(line)
	}
	return append(parts, part)
}

// startsPart reports whether a line does not belong to the text above it.
func startsPart(above, line string) bool {
	line = strings.TrimSpace(line)
	name, argument, followsCommand := splitCommand(above)
	if !followsCommand {
		return strings.HasPrefix(line, ":") && strings.TrimSpace(above) != "" && !unfinished(above)
	}
	c, err := findCommand(name)
	if err == nil && (c.takes == takesCode || c.takes == takesPathOrCode) {
		// A command such as :time that is alone on its line takes all the code below it.
		firstLine, _, _ := strings.Cut(strings.TrimSpace(above), "\n")
		_, onItsLine, _ := splitCommand(firstLine)
		takesBlock := onItsLine == "" && c.needsArgument() && !strings.HasPrefix(line, ":")
		if takesBlock || argument != "" && syntax.Continues(line) {
			return false
		}
	}
	return line != "" && !unfinished(above)
}

// lastPart returns the part in which a text ends. If a command's line has ended, that is an empty run of code.
func lastPart(text string) cellPart {
	parts := splitCell(text)
	last := parts[len(parts)-1]
	if strings.HasSuffix(text, "\n") && startsPart(text[last.start:], "code") {
		return cellPart{len(text), len(text)}
	}
	return last
}

// namesAt returns the name that is at an offset, and then those of the calls that are open there, innermost first.
// A name includes its qualifier, and a command's name includes its colon.
func namesAt(code string, offset int) (names []string) {
	end := len(code) - len(strings.TrimLeftFunc(code[offset:], isNameCharacter))
	if name := nameEndingAt(code, end); name != "" {
		names = append(names, name)
	}
	depth := 0
	for i := offset - 1; i >= 0; i-- {
		switch {
		case code[i] == ')':
			depth++
		case code[i] == '(' && depth > 0:
			depth--
		case code[i] == '(' && nameEndingAt(code, i) != "":
			names = append(names, nameEndingAt(code, i))
		}
	}
	return names
}

func nameEndingAt(code string, end int) string {
	before := strings.TrimRightFunc(code[:end], func(r rune) bool { return isNameCharacter(r) || r == '.' })
	name := strings.Trim(code[len(before):end], ".")
	line := before[strings.LastIndex(before, "\n")+1:]
	if name != "" && strings.TrimSpace(line) == ":" {
		return ":" + name
	}
	return name
}

func isNameCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
