package csv

import (
	"math/bits"

	"github.com/ferro/ferro/core/bytemask"
)

// markFinder finds where the cells of many lines end. It reuses its memory from one text to the next.
type markFinder struct {
	delimiters, quotesAndLFs []uint64
}

// find returns -1 and the place of every LF and sep. It reuses the memory of marks.
//
// If quote is not 0, a sep inside quotes is no mark, and the marks stop before anything that only the tokenizer can
// read: a quote that neither opens nor closes a cell nor is doubled, or a line end inside quotes.
func (f *markFinder) find(marks []int32, text string, sep, quote byte) []int32 {
	f.delimiters = bytemask.Either(f.delimiters, text, sep, '\n')
	if quote != 0 {
		f.quotesAndLFs = bytemask.Either(f.quotesAndLFs, text, quote, '\n')
		quotes := quoteState{mayOpen: 1}
		for i := range f.delimiters {
			f.delimiters[i] = quotes.outside(text[i*bytemask.GroupSize:], f.delimiters[i], f.quotesAndLFs[i])
			if quotes.stopped {
				f.delimiters = f.delimiters[:i+1]
				break
			}
		}
	}
	return bytemask.AppendPlaces(append(marks[:0], -1), f.delimiters)
}

// quoteState is what one group of bytes leaves to the next.
type quoteState struct {
	inside  uint64 // all ones if the group ended inside quotes
	mayOpen uint64 // 1 if a quote may open at the next byte
	closed  uint64 // 1 if the last byte was a closing quote
	stopped bool
}

// outside returns those delimiters of the first group of text that are outside quotes, up to the first irregular byte.
func (s *quoteState) outside(text string, delimiters, quotesAndLFs uint64) uint64 {
	quotes, lineFeeds := quotesAndLFs&^delimiters, quotesAndLFs&delimiters
	// A byte is inside quotes if an odd number of them come up to and including it.
	inside := quotes
	for shift := 1; shift < bytemask.GroupSize; shift *= 2 {
		inside ^= inside << shift
	}
	inside ^= s.inside
	opening, closing := quotes&inside, quotes&^inside
	delimiters &^= inside
	irregular := opening&^((delimiters|closing)<<1|s.mayOpen) | lineFeeds&inside
	for after := (closing<<1 | s.closed) &^ (delimiters | opening); after != 0; after &= after - 1 {
		if i := bits.TrailingZeros64(after); i >= len(text) || text[i] != '\r' {
			irregular |= after & -after
		}
	}
	const last = bytemask.GroupSize - 1
	*s = quoteState{-(inside >> last), (delimiters | closing) >> last, closing >> last, irregular != 0}
	return delimiters & (irregular&-irregular - 1)
}
