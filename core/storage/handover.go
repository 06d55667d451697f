package storage

import "github.com/ferro/ferro/core/batch"

// Kind is what a store must know to keep a copy of the cached partition that r reads.
func (r *Reader) Kind() (*batch.Type, Level) { return r.block.typ, r.block.level }

// EachEncoded passes every chunk of every part to yield, as Cursor.NextEncoded gives it.
func (r *Reader) EachEncoded(yield func(part int, data []byte, rows int) error) error {
	for cursor := (Cursor{reader: r, part: allParts}); ; {
		next, err := cursor.advanceEncoded()
		if err != nil || next.rows == 0 {
			return err
		}
		if err := yield(int(next.part), next.data, int(next.rows)); err != nil {
			return err
		}
	}
}

// WriteChunk adds what EachEncoded gave. A writer that takes it takes nothing else.
func (w *Writer) WriteChunk(part int, data []byte, rows int) error {
	if data == nil {
		data = []byte{} // elements of no size
	}
	if err := w.add(encodedChunk(part, rows, data)); err != nil {
		return err
	}
	return w.Block.store.makeRoom(w.Block)
}
