package wire

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/compute"
	"github.com/ferro/ferro/core/storage"
)

// CacheHeader describes a cached partition that moves to another executor.
type CacheHeader struct {
	Type  *batch.Type
	Level storage.Level
	Note  compute.CacheNote
}

// CacheHeader writes a header. It includes the accumulators' types, since the reader may not have run a task yet.
func (e *Encoder) CacheHeader(h CacheHeader) {
	encodePlanned(e, h.Type)
	e.Int(int(h.Level))
	e.Int(int(h.Note.Action))
	e.Int(len(h.Note.Contributions))
	for _, c := range h.Note.Contributions {
		e.Int(c.Accumulator)
		encodePlanned(e, e.codec.accumulatorType(c.Accumulator))
	}
	e.Contributions(h.Note.Contributions)
}

// CacheHeader reads what Encoder.CacheHeader wrote.
func (d *Decoder) CacheHeader() CacheHeader {
	h := CacheHeader{
		Type: decodePlanned(d), Level: storage.Level(d.Int()), Note: compute.CacheNote{Action: int64(d.Int())},
	}
	for range d.Int() {
		d.codec.accumulators.LoadOrStore(d.Int(), decodePlanned(d))
	}
	h.Note.Contributions = d.Contributions()
	return h
}
