package page

import (
	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/parquet/meta"
)

const (
	maxDictionaryBytes = 1 << 20
	// A chunk whose first trialValues values are nearly all different gets no dictionary.
	trialValues = 8 << 10
	// tightRange is the most entries of the dictionary that are compared to find the bounds of one page.
	tightRange = 4 << 10
)

// dictionary numbers the distinct values of a chunk that is being written.
type dictionary struct {
	table  *batch.Table
	key    *batch.Type
	page   []byte // the values, in the plain encoding
	bounds bounds // of them all
	seen   int    // values that have been looked up
}

// newDictionary returns nil for a type that gains nothing from one. Floats go by their bits, which keeps -0 and NaNs.
func newDictionary(c *Column) *dictionary {
	var key *batch.Type
	switch c.Physical {
	case meta.Int32, meta.Float:
		key = batch.For[int32]()
	case meta.Int64, meta.Double:
		key = batch.For[int64]()
	case meta.ByteArray:
		key = batch.For[string]()
	default:
		return nil
	}
	return &dictionary{table: batch.NewTable(key).Within(maxDictionaryBytes), key: key}
}

// addIndexes adds values to the current page as indexes, and returns those that are new to the dictionary.
func (w *Writer) addIndexes(values batch.Column) (fresh batch.Column) {
	d, known := w.dictionary, w.dictionary.table.Len()
	start := len(w.indexes)
	w.indexes = extend(w.indexes, values.Len)
	d.table.Insert(values, w.indexes[start:])
	d.seen += values.Len
	fresh = d.table.Keys().Sub(known, d.table.Len())
	d.page = appendPlain(d.page, fresh, w.column.Width())
	d.bounds.widen(w.boundsOf(fresh), w.order)
	return fresh
}

// useless reports whether the rest of the chunk would be better written without the dictionary.
func (d *dictionary) useless() bool {
	return len(d.page) > maxDictionaryBytes || d.seen >= trialValues && d.table.Len() > d.seen-d.seen/32
}

// dropDictionary goes on in the plain encoding. If no page uses the dictionary yet, the chunk does without one.
func (w *Writer) dropDictionary() {
	d := w.dictionary
	if len(w.index) > 0 {
		w.endPage()
		w.endDictionary()
		return
	}
	values := d.key.Column(d.key.AppendRows(batch.Slice{}, d.table.Keys(), w.indexes))
	w.plain, w.pageBounds = appendPlain(w.plain, values, w.column.Width()), d.bounds
	d.table.Reset()
	w.dictionary, w.indexes = nil, w.indexes[:0]
}

// endDictionary makes the dictionary's page.
func (w *Writer) endDictionary() {
	d := w.dictionary
	header := meta.PageHeader{Type: meta.DictionaryPage, Entries: d.table.Len(), Encoding: meta.Plain}
	w.dictionaryPage = w.seal(header, d.page)
	d.table.Reset()
	w.dictionary = nil
}

// indexBounds returns the bounds of the current page. Entries are numbered as they first appear, so a page of a sorted
// column uses a narrow range of them. For a page that uses most of a large dictionary, the dictionary's bounds will do.
func (w *Writer) indexBounds() bounds {
	if len(w.indexes) == 0 {
		return bounds{}
	}
	first, last := w.indexes[0], w.indexes[0]
	for _, index := range w.indexes {
		first, last = min(first, index), max(last, index)
	}
	used := w.dictionary.table.Keys().Sub(int(first), int(last)+1)
	if used.Len > tightRange && used.Len > w.dictionary.table.Len()*3/4 {
		return w.dictionary.bounds
	}
	return w.boundsOf(used)
}
