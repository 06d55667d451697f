package storage

// OpenCached returns a reader of a cached partition, or nil if the store does not have it.
func (s *Store) OpenCached(id CacheID) *Reader {
	s.mu.Lock()
	b := s.rddLocked(id.RDD).blocks[id.Partition]
	s.mu.Unlock()
	if b == nil || *b.id != id {
		return nil
	}
	return b.Open()
}

// WriteEncoded adds to the first part a chunk that Cursor.NextEncoded gave. It cannot be mixed with the writer's other
// ways of adding rows.
func (w *Writer) WriteEncoded(data []byte, rows int) error {
	w.Rows += int64(rows)
	return w.WriteChunk(0, data, rows)
}
