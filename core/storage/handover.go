package storage

import "github.com/ferro/ferro/core/batch"

// Kind returns the type and the level of the block that r reads, which another store needs to keep a copy of it.
func (r *Reader) Kind() (*batch.Type, Level) { return r.block.typ, r.block.level }

// EachEncoded passes every chunk of every part to yield, as Cursor.NextEncoded gives it.
func (r *Reader) EachEncoded(yield func(part int, data []byte, rows int) error) error {
	for cursor := r.Cursor(allParts); ; {
		next, err := cursor.advanceEncoded()
		if err != nil || next.rows == 0 {
			return err
		}
		if err := yield(int(next.part), next.data, int(next.rows)); err != nil {
			return err
		}
	}
}

// WriteChunk adds a chunk that EachEncoded gave. It cannot be mixed with the writer's other ways of adding rows.
func (w *Writer) WriteChunk(part int, data []byte, rows int) error {
	if data == nil {
		data = []byte{} // elements of no size
	}
	if err := w.add(encodedChunk(part, rows, data)); err != nil {
		return err
	}
	return w.Block.store.makeRoom(w.Block)
}
