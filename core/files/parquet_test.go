package files

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ferro/ferro/core/batch"
)

// These tests use the library parquet-go, which shares no code with ferro's reader and writer, as the other side.

// libraryFile is written by the library's own mapping of structs, by default in row groups of a hundred.
func libraryFile[T any](t testing.TB, rows []T, options ...pq.WriterOption) string {
	var content bytes.Buffer
	must(t, pq.Write(&content, rows, append([]pq.WriterOption{pq.MaxRowsPerRowGroup(100)}, options...)...))
	return file(t, "in.parquet", content.String())
}

func rewriteFooter(t testing.TB, path string, edit func(*format.FileMetaData)) {
	content, err := os.ReadFile(path)
	must(t, err)
	end := len(content) - 8
	start := end - int(binary.LittleEndian.Uint32(content[end:]))
	var footer format.FileMetaData
	must(t, thrift.Unmarshal(&thrift.CompactProtocol{}, content[start:end], &footer))
	edit(&footer)
	encoded, err := thrift.Marshal(&thrift.CompactProtocol{}, &footer)
	must(t, err)
	content = binary.LittleEndian.AppendUint32(append(content[:start], encoded...), uint32(len(encoded)))
	must(t, os.WriteFile(path, append(content, "PAR1"...), 0o666))
}

// savedFile returns the one file that ferro saves the rows in.
func savedFile[T any](t testing.TB, rows []T, options ...string) string {
	dir := t.TempDir() + "/out"
	must(t, save(local, Parquet, dir, [][]T{rows}, options...))
	paths, err := filepath.Glob(dir + "/*.parquet")
	must(t, err)
	return paths[0]
}

func saveError[T any](t testing.TB, rows []T, options ...string) error {
	return save(local, Parquet, t.TempDir()+"/out", [][]T{rows}, options...)
}

// sameRows is equal for many rows, which that would be slow on.
func sameRows[T any](t testing.TB, got, want []T) {
	t.Helper()
	equal(t, len(got), len(want))
	for i := range got {
		if !reflect.DeepEqual(got[i], want[i]) {
			equal(t, got[i], want[i])
		}
	}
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

func TestADamagedPageTakesNoMoreMemoryThanItStates(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	wantError(t, errorOf(read[string](Parquet, otherWriters+"damaged-page.parquet")), "damaged-page.parquet is damaged")
	runtime.ReadMemStats(&after)
	equal(t, after.TotalAlloc-before.TotalAlloc < 16<<20, true)
}

func TestParquetBatchesOfLargeRowsAreShort(t *testing.T) {
	type row struct {
		Text    string
		Numbers []int64
	}
	for _, large := range []row{{Text: strings.Repeat("x", 100_000)}, {Numbers: make([]int64, 12_000)}} {
		in, err := Declare(input[row](Parquet, savedFile(t, slices.Repeat([]row{large}, 100))))
		must(t, err)
		splits, err := local.Plan(t.Context(), in, 1)
		must(t, err)
		reader, err := local.Open(t.Context(), in, splits[0])
		must(t, err)
		elements, err := reader.Next()
		must(t, err)
		reader.Close()
		equal(t, elements.Len <= 2*maxBatchText/100_000, true)
		equal(t, batch.As[row](elements)[0], large)
	}
}

func TestAParquetWriterStaysWithinItsShareOfMemory(t *testing.T) {
	type row struct {
		Part  int
		Noise []byte
	}
	random := rand.NewChaCha8([32]byte{})
	rows := make([]row, 3000)
	for i := range rows {
		rows[i] = row{i % 3, make([]byte, 4<<10)}
		_, _ = random.Read(rows[i].Noise)
	}
	for _, option := range []string{"mode=error", "partitionBy=Part"} {
		dir := t.TempDir() + "/out"
		job, err := local.Begin(t.Context(), Output{Parquet, dir, []string{option}, batch.For[row]()})
		must(t, err)
		var peak int64
		w, err := local.Create(t.Context(), job, 0, func(bytes int64) (bool, error) {
			peak = max(peak, bytes)
			return withinShare(bytes)
		})
		must(t, err)
		for some := range slices.Chunk(rows, 50) {
			must(t, w.Write(batch.Of(some)))
		}
		part, err := w.Commit()
		must(t, err)
		must(t, local.Commit(t.Context(), job, []Part{part}))
		if peak < testShare || peak > testShare+minFlush+1<<20 {
			t.Errorf("with %s, the writer said that it held at most %d bytes", option, peak)
		}
		got, err := read[row](Parquet, dir)
		must(t, err)
		equal(t, len(got), len(rows))
	}
}
