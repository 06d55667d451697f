package column

import (
	"errors"

	"github.com/ferro/ferro/core/files/datetime"
)

// ErrNotUTF8 completes a sentence about text with stray bytes.
var ErrNotUTF8 = errors.New(`is not UTF-8; name the file's encoding, such as "encoding=windows-1252", ` +
	`or give "encoding=UTF-8" to keep the bytes`)

// Malformed is a record that does not fit the element type.
type Malformed struct {
	Offset int64 // where it starts in its file's text
	Row    int64 // from 1, in place of Offset in a file that is not text
	Text   string
	Reason string
	Fatal  bool // dropping it would be no cure, as when a quote is never closed
}

func (m *Malformed) Error() string { return m.Reason }

// fatal is a Parser's error that concerns a whole column.
type fatal string

func (f fatal) Error() string { return string(f) }

// IsFatal reports whether a Parser's error says that a value is ambiguous, or contradicts its column. DROPMALFORMED
// does not drop such a record, since the fault is not that record's.
func IsFatal(err error) bool {
	_, ok := errors.AsType[fatal](err)
	return ok || errors.Is(err, datetime.ErrAmbiguous)
}
