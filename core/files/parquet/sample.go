package parquet

import (
	"slices"

	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/parquet/page"
)

// sampledEntries bounds a look at a column's values.
const sampledEntries = 1 << 20

// HasNulls reports whether an optional shape has nulls. A footer counts a column's nulls without saying at which level
// they are, and may not count them at all. Then this goes by a sample.
func (f *File) HasNulls(shape *Shape) (found bool, err error) {
	leaves := shape.leaves()
	if len(leaves) == 0 {
		return false, nil
	}
	leaf := leaves[0]
	for _, group := range f.footer.RowGroups {
		if group.Chunks[leaf.index].Statistics.Nulls > 0 && leaf.definition == 1 {
			return true, nil
		}
	}
	mayHave := func(chunk *meta.Chunk) bool { return chunk.Statistics.Nulls != 0 }
	return f.sample(leaf, mayHave, func(run page.Run, _ page.Values) bool {
		return slices.Contains(run.Definitions, shape.definition-1)
	})
}

// ExceedsDuration reports whether a sample of an Interval has a value that a time.Duration cannot hold.
func (f *File) ExceedsDuration(shape *Shape) (bool, error) {
	return f.sample(shape, func(*meta.Chunk) bool { return true }, func(run page.Run, dictionary page.Values) bool {
		return slices.ContainsFunc(slices.Concat(page.As[interval](run.Values), page.As[interval](dictionary)),
			func(value interval) bool {
				_, err := value.duration()
				return err != nil
			})
	})
}

// sample reports whether one of the first runs of a column's wanted chunks matches.
func (f *File) sample(
	leaf *Shape, wanted func(*meta.Chunk) bool, matches func(run page.Run, dictionary page.Values) bool,
) (found bool, err error) {
	defer page.Catch(f.report(&err))
	pages := page.NewReader(f.data, leaf.column)
	defer pages.Close()
	left := sampledEntries
	for _, group := range f.footer.RowGroups {
		chunk := &group.Chunks[leaf.index]
		if !wanted(chunk) {
			continue
		}
		for pages.Open(chunk); left > 0 && pages.Left() > 0; {
			run := pages.Read(min(pages.Left(), page.MaxRun))
			if matches(run, pages.Dictionary) {
				return true, nil
			}
			left -= run.Len
		}
	}
	return false, nil
}
