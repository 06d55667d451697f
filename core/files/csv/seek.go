package csv

import (
	"errors"
	"io"

	"github.com/ferro/ferro/core/files/lines"
)

// maxCutSpan bounds a record of several lines in a file that several tasks read. Without a bound, a task
// that sees no quote nearby could not rule out being inside one, short of reading all that comes before.
const maxCutSpan = 1 << 20

// seek moves to the first record that starts after start. It never guesses.
//
// A line starts either inside quotes or outside. So seek goes some way back, reads forward under both
// assumptions, and is done if they come to agree or one is ruled out; otherwise it goes further back.
// The records must stand at the file's first record, which it falls back on.
func (r *records) seek(source *lines.Source, start, end int64) (err error) {
	first := r.scanner.Offset()
	for back := int64(32 << 10); start-back > first; back = max(2*back, maxCutSpan+maxCutSpan/8) {
		r.scanner, err = source.Scan(start-back, end)
		if err != nil {
			return err
		}
		if found, err := r.findRecordStart(start); found || err != nil {
			return err
		}
	}
	r.scanner = source.ScanFrom(first, start)
	for err == nil {
		err = r.next()
	}
	r.scanner.SetEnd(end)
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// reading is one assumption about where the quotes are.
type reading struct {
	tokenizer
	since int64 // the start of its open record, or of the look back
}

// advance reports whether the reading is still possible after a line.
func (g *reading) advance(line, ending string, from, to int64) bool {
	if !g.open {
		g.since = from
	}
	if g.hasQuote(line) && (g.open || !g.isComment(line)) {
		g.feed(line, ending)
	}
	return !g.open || to-g.since <= maxCutSpan
}

// findRecordStart reads past start to the beginning of a record, if the text since the scanner's position shows where
// that is.
func (r *records) findRecordStart(start int64) (bool, error) {
	readings := []*reading{{tokenizer{Set: r.Set}, 0}}
	if r.Quote != 0 {
		readings = append(readings, &reading{tokenizer{Set: r.Set, open: true}, r.scanner.Offset()})
	}
	for r.scanner.Offset() <= start || len(readings) == 1 && readings[0].open {
		r.offset = r.scanner.Offset()
		line, ending, ok := r.scanner.Next()
		if !ok {
			return true, r.scanner.Err() // no record starts here; an open quote is its owner's to report
		}
		possible := readings[:0]
		for _, g := range readings {
			if g.advance(line, ending, r.offset, r.scanner.Offset()) {
				possible = append(possible, g)
			}
		}
		readings = possible
		switch {
		case len(readings) == 0:
			r.raw = line
			return false, r.fatal(spanReason(maxCutSpan))
		case len(readings) == 2 && readings[0].open == readings[1].open:
			readings[0].since = max(readings[0].since, readings[1].since)
			readings = readings[:1]
		}
	}
	return len(readings) == 1, nil
}
