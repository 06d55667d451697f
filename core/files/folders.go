package files

import (
	"maps"
	"slices"

	"github.com/ferro/ferro/core/batch"
)

// folders holds an attempt's elements until they are written to their column=value folders. That is done a folder
// at a time, since a file open for every folder would take memory and descriptors without bound.
type folders struct {
	elem     *batch.Type
	held     map[string]*[]batch.Ref
	bytes    int64
	gathered batch.Slice
	round    int // how many times they have been written out
}

// What held takes, with its spare room.
const bytesPerRow, bytesPerFolder = 12, 80

func (w *Writer) hold(elements batch.Slice) error {
	f := w.folders
	clone, err := f.elem.Clone(f.elem.Column(elements))
	if err != nil {
		return w.explain(err)
	}
	var name []byte
	for i := range clone.Len {
		name = w.layout.folder(name[:0], f.elem.At(clone, i))
		rows := f.held[string(name)]
		if rows == nil {
			rows = new([]batch.Ref)
			f.held[string(name)] = rows
			f.bytes += bytesPerFolder + int64(len(name))
		}
		*rows = append(*rows, f.elem.Ref(clone, i))
	}
	f.bytes += f.elem.Bytes(f.elem.Column(clone)) + bytesPerRow*int64(clone.Len)
	if fits, err := w.memory(f.bytes); fits || err != nil {
		return err
	}
	return w.writeFolders()
}

func (w *Writer) writeFolders() error {
	f := w.folders
	for _, name := range slices.Sorted(maps.Keys(f.held)) {
		if err := w.create(name, f.round); err != nil {
			return err
		}
		if err := w.writeHeld(*f.held[name]); err != nil {
			return w.explain(err)
		}
		if err := w.finish(); err != nil {
			return err
		}
	}
	clear(f.held)
	f.bytes = 0
	f.round++
	_, err := w.memory(0)
	return err
}

// writeHeld copies a folder's elements into batches, since Parquet works a column of a batch at a time.
func (w *Writer) writeHeld(elements []batch.Ref) error {
	f := w.folders
	for some := range slices.Chunk(elements, batch.Rows) {
		f.gathered = f.elem.Resize(f.gathered, len(some))
		for i, element := range some {
			f.elem.Assign(f.elem.Ref(f.gathered, i), element)
		}
		if err := w.encode(f.gathered, f.bytes); err != nil {
			return err
		}
	}
	return nil
}
