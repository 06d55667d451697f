package emit

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// body is the text of one function, in which registers and labels are still numbers between control characters.
type body struct {
	lines  []string
	shapes []reflect.Type // of the registers
	labels int
	// escape is the statement that leaves the function during a panic.
	escape string
}

const (
	registerMark = '\x01'
	jumpMark     = '\x02'
	labelMark    = '\x03'
	endMark      = '\x04'
)

type label int

func marked(mark byte, n int) string { return string(mark) + strconv.Itoa(n) + string(endMark) }

func (l label) jump() string { return "goto " + marked(jumpMark, int(l)) }

func (b *body) line(format string, args ...any) {
	b.lines = append(b.lines, fmt.Sprintf(format, args...))
}

func (b *body) newLabel() label {
	b.labels++
	return label(b.labels - 1)
}

func (b *body) place(l label) {
	if last := len(b.lines) - 1; last >= 0 && b.lines[last] == l.jump() {
		b.lines = b.lines[:last]
	}
	b.lines = append(b.lines, marked(labelMark, int(l)))
}

func (b *body) register(shape reflect.Type) operand {
	b.shapes = append(b.shapes, shape)
	return operand{text: marked(registerMark, len(b.shapes)-1), shape: shape}
}

// set computes an expression into a new register.
func (b *body) set(shape reflect.Type, format string, args ...any) operand {
	r := b.register(shape)
	b.lines = append(b.lines, r.text+" = "+fmt.Sprintf(format, args...))
	return r
}

// eachMark calls visit for the marks in a line, and text for what lies between them.
func eachMark(line string, text func(string), visit func(mark byte, n int)) {
	for {
		start := strings.IndexAny(line, "\x01\x02\x03")
		if start < 0 {
			text(line)
			return
		}
		number, rest, _ := strings.Cut(line[start+1:], string(endMark))
		n, _ := strconv.Atoi(number)
		text(line[:start])
		visit(line[start], n)
		line = rest
	}
}

// render writes the statements, given the variable of each register.
func (b *body) render(out *strings.Builder, variables []string, jumpedTo []bool) {
	depth, afterLabel := 1, false
	for _, line := range b.lines {
		var text strings.Builder
		isLabel, isUsed, jumps := false, true, false
		eachMark(line, func(s string) { text.WriteString(s) }, func(mark byte, n int) {
			switch mark {
			case registerMark:
				text.WriteString(variables[n])
			case jumpMark:
				jumps = true
				fmt.Fprintf(&text, "L%d", n)
			case labelMark:
				isLabel, isUsed = true, jumpedTo[n]
				fmt.Fprintf(&text, "L%d:", n)
			}
		})
		statement := text.String()
		if to, from, _ := strings.Cut(statement, " = "); to == from || !isUsed {
			continue
		}
		opens := strings.HasSuffix(statement, "{")
		// A label gets a statement of its own that does nothing, to avoid two bugs in yaegi. It loses a jump to a label from
		// inside the labelled statement, and it recurses without end at a return that is reached in two ways.
		if afterLabel && (jumps || opens || isLabel || statement == "return") {
			out.WriteString("\tg = g\n")
		}
		if statement == "}" {
			depth--
		}
		afterLabel = isLabel
		if !isLabel {
			out.WriteString(strings.Repeat("\t", depth))
		}
		out.WriteString(statement + "\n")
		if opens {
			depth++
		}
	}
}
