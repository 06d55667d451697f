package files

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
)

// libraryFile is written by the library's own mapping of structs, in row groups of a hundred.
func libraryFile[T any](t testing.TB, rows []T) string {
	var content bytes.Buffer
	must(t, pq.Write(&content, rows, pq.MaxRowsPerRowGroup(100)))
	return file(t, "in.parquet", content.String())
}

type wide struct {
	ID    int32   `parquet:"row_id"`
	Blob  string  `parquet:"blob"`
	Level *int64  `parquet:"level"`
	Marks []int32 `parquet:"marks"` // repeated, with no list around it
}

func wideRows(n int) []wide {
	rows := make([]wide, n)
	for i := range rows {
		rows[i] = wide{int32(i), strings.Repeat(fmt.Sprint(i), 300), new(int64(i)), make([]int32, i%3)}
	}
	return rows
}

func TestParquetSplitsByRowGroupAndReadsOnlyItsColumns(t *testing.T) {
	type narrow struct{ RowID int }
	in := input[narrow](Parquet, libraryFile(t, wideRows(1000)))
	in.MinPartitions = 5
	splits, err := local.Plan(t.Context(), in, 2)
	must(t, err)
	equal(t, len(splits), 5)
	next := 0
	for _, split := range splits {
		rows, stats, err := readSplit[narrow](local, in, split)
		must(t, err)
		equal(t, len(rows) > 0 && len(rows)%100 == 0 && stats.Bytes < split.Size()/4, true)
		for _, row := range rows {
			equal(t, row.RowID, next)
			next++
		}
	}
	equal(t, next, 1000)
}

func TestParquetFieldsThatDoNotFit(t *testing.T) {
	rows := wideRows(200)
	rows[1].Level = nil
	path := libraryFile(t, rows)
	type row struct {
		Level int8
		Marks []float64
	}
	wantError(t, errorOf(read[row](Parquet, path)), "row 2: column level: is null; make the field an Option")
	kept, err := read[row](Parquet, path, "mode=DROPMALFORMED")
	must(t, err)
	equal(t, len(kept), 127)
	equal(t, kept[:2], []row{{0, nil}, {2, []float64{0, 0}}})
	wantError(t, errorOf(read[struct{ Levels int }](Parquet, path)), `no column for Levels; the file has ["row_id" "blob"`)
	wantError(t, errorOf(read[struct{ Marks int }](Parquet, path)), "column marks holds a list")
	wantError(t, errorOf(read[row](Parquet, file(t, "in.csv", "a,b\n"))), "in.csv is not a Parquet file")
}

// The strings outgrow their dictionary.
func TestLargeParquetReadsBack(t *testing.T) {
	type row struct {
		Part  int
		Name  Option[string]
		Words []string
	}
	rows := make([]row, 12_000)
	for i := range rows {
		text := fmt.Sprintf("%0200d", i)
		rows[i] = row{0, some(text), []string{text, "", "b"}[:i%4]}
		if i%7 == 0 {
			rows[i].Name = Option[string]{}
		}
	}
	for _, option := range []string{"compression=zstd", "partitionBy=Part"} {
		dir := t.TempDir() + "/out"
		must(t, save(local, Parquet, dir, [][]row{rows}, option))
		got, err := read[row](Parquet, dir)
		must(t, err)
		equal(t, slices.EqualFunc(got, rows,
			func(a, b row) bool { return a.Name == b.Name && slices.Equal(a.Words, b.Words) }), true)
	}
}

func TestDamagedParquetIsAnErrorThatNamesIt(t *testing.T) {
	path := libraryFile(t, wideRows(3))
	whole, err := os.ReadFile(path)
	must(t, err)
	for size := 1; size < len(whole); size += 41 {
		must(t, os.WriteFile(path, whole[:size], 0o666))
		wantError(t, errorOf(read[wide](Parquet, path)), path)
	}
	whole[bytes.Index(whole, []byte(strings.Repeat("1", 300)+"2"))] = '7'
	must(t, os.WriteFile(path, whole, 0o666))
	wantError(t, errorOf(read[wide](Parquet, path)), path, "checksum")
}

// A footer has no checksum, so the rows may be wrong, but the reader must neither panic nor hang.
func FuzzParquet(f *testing.F) {
	path := libraryFile(f, wideRows(3))
	whole, err := os.ReadFile(path)
	must(f, err)
	f.Add(uint16(20), byte(1))
	f.Fuzz(func(t *testing.T, fromEnd uint16, change byte) {
		damaged := slices.Clone(whole)
		damaged[len(whole)-1-int(fromEnd)%len(whole)] ^= change
		must(t, os.WriteFile(path, damaged, 0o666))
		if _, err := read[wide](Parquet, path); err != nil {
			wantError(t, err, path)
		}
	})
}
