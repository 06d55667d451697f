package column

// Malformed is a record that does not fit the element type.
type Malformed struct {
	Offset int64 // where it starts in its file's text
	Text   string
	Reason string
	Fatal  bool // dropping it would be no cure, as when a quote is never closed
}

func (m *Malformed) Error() string { return m.Reason }
