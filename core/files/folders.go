package files

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/ferro/ferro/core/batch"
)

// maxOpenFiles bounds the memory and descriptors of a task that writes many column=value folders.
// Past it, the file that has waited longest is finished, and its folder gets another if need be.
const maxOpenFiles = 128

// folderFile is the state of one column=value folder in one attempt.
type folderFile struct {
	file    *partFile // nil once finished
	started int       // how many files the folder has been given
}

// writeToFolders sends each element to its folder's file.
func (w *Writer) writeToFolders(elements batch.Slice) error {
	size := w.job.Elem.Size()
	var name []byte
	for i := range uintptr(elements.Len) {
		p := unsafe.Add(elements.Data, i*size)
		name = w.layout.folder(name[:0], p)
		folder := w.folders[string(name)]
		if folder == nil {
			folder = &folderFile{}
			w.folders[string(name)] = folder
		}
		if folder.file == nil {
			if err := w.openFolder(string(name), folder); err != nil {
				return err
			}
		}
		w.clock++
		folder.file.lastUsed = w.clock
		if err := folder.file.Encode(batch.One(p)); err != nil {
			return w.explain(err)
		}
	}
	return nil
}

func (w *Writer) openFolder(name string, folder *folderFile) (err error) {
	if len(w.open) == maxOpenFiles {
		idle := slices.MinFunc(w.open, func(a, b *partFile) int { return cmp.Compare(a.lastUsed, b.lastUsed) })
		w.folders[idle.folder].file = nil
		if err := w.finish(idle); err != nil {
			return w.explain(err)
		}
	}
	folder.file, err = w.create(name, folder.started)
	folder.started++
	return err
}
