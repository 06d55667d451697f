package csv

import (
	"strings"

	"github.com/ferro/ferro/core/files/option"
)

// maxCells bounds a record's cells, each of which takes far more memory than its separator. The tokenizer keeps one
// more, to show that a record has too many.
const maxCells = 1_000_000

// tokenizer cuts lines into the cells of one record at a time. A quote counts only at the start of a cell.
type tokenizer struct {
	*option.Set
	cells  []string
	quoted []bool // for each cell
	open   bool   // the last line ended inside quotes
	stray  int    // the first cell, counted from 1, with text after its closing quote
	text   []byte // the unescaped start of the quoted cell that is being read
}

func (t *tokenizer) isComment(line string) bool {
	return t.Comment != "" && strings.HasPrefix(line, t.Comment)
}

func (t *tokenizer) hasQuote(line string) bool {
	return t.Quote != 0 && strings.IndexByte(line, t.Quote) >= 0
}

// feed starts a record with a line, or continues the one that is open.
func (t *tokenizer) feed(line, ending string) {
	if !t.open {
		t.cells, t.quoted, t.stray = t.cells[:0], t.quoted[:0], 0
	}
	for more := true; more; {
		if !t.open && t.TrimLeft {
			line = t.trimLeft(line)
		}
		if !t.open && line != "" && line[0] == t.Quote && t.Quote != 0 {
			line, t.open, t.text = line[1:], true, t.text[:0]
		}
		var cell, after string
		quoted := t.open
		if quoted {
			cell, line = t.readQuoted(line)
			if t.open {
				t.text = append(t.text, ending...)
				return
			}
			after, line, more = strings.Cut(line, t.Sep)
			if t.stray == 0 && strings.Trim(after, " \t") != "" {
				t.stray = len(t.cells) + 1
			}
		} else {
			cell, line, more = strings.Cut(line, t.Sep)
			if t.TrimRight {
				cell = strings.TrimRight(cell, " \t")
			}
		}
		if len(t.cells) <= maxCells {
			t.cells, t.quoted = append(t.cells, cell), append(t.quoted, quoted)
		}
	}
}

func (t *tokenizer) trimLeft(line string) string {
	for line != "" && (line[0] == ' ' || line[0] == '\t') && !strings.HasPrefix(line, t.Sep) {
		line = line[1:]
	}
	return line
}

// readQuoted reads up to the closing quote and clears open. If the line has none, all of it is added to t.text.
func (t *tokenizer) readQuoted(line string) (cell, rest string) {
	for {
		i := strings.IndexByte(line, t.Quote)
		if t.Escape != t.Quote {
			i = t.indexSpecial(line)
		}
		if i < 0 {
			t.text = append(t.text, line...)
			return "", ""
		}
		switch escapes := line[i] == t.Escape && i+1 < len(line) && (line[i+1] == t.Quote || line[i+1] == t.Escape); {
		case escapes:
			t.text, line = append(append(t.text, line[:i]...), line[i+1]), line[i+2:]
		case line[i] != t.Quote:
			t.text, line = append(t.text, line[:i+1]...), line[i+1:]
		case len(t.text) == 0:
			t.open = false
			return line[:i], line[i+1:]
		default:
			t.open, t.text = false, append(t.text, line[:i]...)
			return string(t.text), line[i+1:]
		}
	}
}

func (t *tokenizer) indexSpecial(line string) int {
	for i := range len(line) {
		if line[i] == t.Quote || line[i] == t.Escape {
			return i
		}
	}
	return -1
}
