package editor

import (
	"strings"
	"unicode/utf8"

	"github.com/chzyer/readline"
)

// recall is the state of stepping through the earlier inputs that start with the text typed so far.
type recall struct {
	draft string
	index int
}

// moveVertically handles Up and Down. In an input of several lines they move the cursor. In an input of one line, or
// straight after a recall, they step through the history.
func (in *input) moveVertically(up bool) {
	if in.recall == nil && (in.moveLine(up) || strings.Contains(in.String(), "\n")) {
		return
	}
	entries := in.History()
	if in.recall == nil {
		in.recall = &recall{draft: in.String(), index: len(entries)}
	}
	step := 1
	if up {
		step = -1
	}
	for i := in.recall.index + step; i >= 0 && i < len(entries); i += step {
		if strings.HasPrefix(entries[i], in.recall.draft) && entries[i] != in.String() {
			in.recall.index = i
			in.set(entries[i])
			return
		}
	}
	if !up {
		in.recall.index = len(entries)
		in.set(in.recall.draft)
	}
}

// search is the state of a Ctrl-R search through the history.
type search struct {
	draft, query string
	index        int // of the entry that is shown
	isFailing    bool
}

// pressInSearch handles a key during a search, and reports whether it consumed the key. A key that it does not consume
// ends the search, and keeps the entry that was found.
func (in *input) pressInSearch(k key) bool {
	s := in.search
	switch k.code {
	case keyTyped, keyPasted:
		s.query += k.text
		in.find(s.index, "")
	case readline.CharBackspace, readline.CharCtrlH:
		_, size := utf8.DecodeLastRuneInString(s.query)
		s.query = s.query[:len(s.query)-size]
		in.find(len(in.History()), "")
	case readline.CharBckSearch:
		in.find(s.index-1, in.String())
	case readline.CharBell, readline.CharInterrupt:
		in.set(s.draft)
		in.search = nil
	default:
		in.search = nil
		return false
	}
	return true
}

// find shows the latest entry up to from that holds the query and is not the one to skip.
func (in *input) find(from int, skip string) {
	s, entries := in.search, in.History()
	for i := min(from, len(entries)-1); i >= 0; i-- {
		if entry := printable(entries[i]); entry != skip && strings.Contains(entry, s.query) {
			in.set(entry)
			in.cursor = utf8.RuneCountInString(entry[:strings.Index(entry, s.query)])
			s.index, s.isFailing = i, false
			return
		}
	}
	s.isFailing = true
}
