package parquet

import "fmt"

// sampledValues bounds the look at a nested column.
const sampledValues = 20_000

// HasNulls reports whether an optional shape has nulls. A footer counts a column's nulls without saying
// at which level they are, so for a nested column this is a sample.
func (f *File) HasNulls(shape *Shape) (found bool, err error) {
	defer contain(f.name, &err)
	leaf := shape
	for leaf.column == nil && len(leaf.Parts) > 0 {
		leaf = leaf.Parts[0]
	}
	if leaf.column == nil {
		return false, nil
	}
	c := &cursor{column: leaf.column.Index(), err: &err}
	defer c.close()
	left := sampledValues
	for i, group := range f.file.RowGroups() {
		stats := &f.file.Metadata().RowGroups[i].Columns[c.column].MetaData.Statistics
		switch {
		case stats.NullCount > 0 && leaf.defined == 1:
			return true, nil
		case stats.NullCount == 0 && stats.MinValue != nil:
			continue
		}
		for c.open(group); left > 0 && c.more(); left-- {
			if c.take().DefinitionLevel() == shape.defined-1 {
				return true, nil
			}
		}
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", f.name, err)
	}
	return false, nil
}
