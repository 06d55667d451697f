package files

import (
	"archive/zip"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/xlsx"
)

// stageFile runs a WriteFile up to its commit.
func stageFile[T any](s *System, path string, partitions [][]T, options ...string) (FileJob, []Part, error) {
	job, err := s.BeginFile(context.Background(), FileOutput{path, options, batch.For[T]()})
	if err != nil {
		return job, nil, err
	}
	parts := make([]Part, len(partitions))
	for i, elements := range partitions {
		if parts[i], err = writePart(s, job.Job, i, elements); err != nil {
			return job, nil, errors.Join(err, s.Abort(context.Background(), job.Job))
		}
	}
	return job, parts, nil
}

// writeOne returns what went to standard output.
func writeOne[T any](s *System, path string, partitions [][]T, options ...string) (string, error) {
	job, parts, err := stageFile(s, path, partitions, options...)
	var stdout strings.Builder
	if err == nil {
		err = s.CommitFile(context.Background(), job, parts, &stdout)
	}
	return stdout.String(), err
}

func wantWritten[T any](t *testing.T, want string, partitions [][]T, options ...string) {
	t.Helper()
	got, err := writeOne(local, "-", partitions, options...)
	must(t, err)
	equal(t, got, want)
}

func TestOneFileReadsBackInOrder(t *testing.T) {
	partitions := [][]zoned{nil, {{"z", 1}, {"two\nlines", 2}}, nil, nil, {{"a", 0}}}
	for i := range 3000 {
		partitions[3] = append(partitions[3], zoned{fmt.Sprint("é", i%7), i})
	}
	onEachGround(t, func(t *testing.T, g ground) {
		for name, format := range map[string]Format{
			"a.csv": CSV, "a.TSV": CSV, "a.csv.gz": CSV, "a.jsonl.zst": JSON, "a.json": JSON,
			"a.json.gz": JSON, "a.parquet": Parquet,
		} {
			for _, partitions := range [][][]zoned{partitions, {nil, nil}, nil} {
				dir, left := g.place(fmt.Sprint(name, len(partitions)))
				must(t, errorOf(writeOne(g.reader, dir+"/"+name, partitions)))
				in := input[zoned](format, dir+"/"+name)
				if format == JSON {
					in.Options = []string{"multiLine=true"}
				}
				got, err := collect[zoned](g.reader, in)
				must(t, err)
				equal(t, slices.Equal(got, slices.Concat(partitions...)), true)
				equal(t, len(left(t)), 1)
			}
		}
	})
}

func TestOneFilesText(t *testing.T) {
	rows := [][]zoned{nil, {{"a;b", 1}}, {{"é", 2}}}
	wantWritten(t, "Zone,N\na;b,1\né,2\n", rows)
	wantWritten(t, "Zone\tN\na;b\t1\né\t2\n", rows, "format=tsv")
	wantWritten(t, "\xe9|2\n", rows[2:], "header=false", "sep=|", "encoding=windows-1252")
	wantWritten(t, "[\n{\"Zone\":\"a;b\",\"N\":1},\n{\"Zone\":\"é\",\"N\":2}\n]\n", rows, "format=json")
	wantWritten(t, "{\"Zone\":\"é\",\"N\":2}\n", rows[2:], "FORMAT=jsonl")
	wantWritten(t, "Zone,N\n", rows[:0])
	wantWritten(t, "_c0,_c1\na,b\nc\n", [][][]string{nil, {{"a", "b"}}, {{"c"}}})
	wantWritten(t, "value\n10\n1.5\n", [][]float64{{10, 1.5}})
	wantWritten(t, "a\nb\n", [][]string{{"a"}, {"b"}}, "format=txt")
}

func TestOneFileIsAllOrNothing(t *testing.T) {
	onEachGround(t, func(t *testing.T, g ground) {
		dir, left := g.place("out")
		path := dir + "/a.json"
		slow, parts, err := stageFile(g.reader, path, [][]int{{0}})
		must(t, err)
		must(t, errorOf(writeOne(g.reader, path, [][]int{{1}}, "format=jsonl")))
		if !strings.HasPrefix(dir, "s3") { // the fake server does not look at the condition of an upload
			wantError(t, g.reader.CommitFile(t.Context(), slow, parts, nil), "already exists")
		}
		must(t, g.reader.Abort(t.Context(), slow.Job))
		before := left(t)

		wantError(t, errorOf(writeOne(g.reader, path, [][]int{{2}})), path+` already exists; give "mode=overwrite"`)
		wantError(t, errorOf(writeOne(g.reader, path, [][]string{{"a"}, {"\xff"}}, "mode=overwrite")), "not UTF-8")
		job, parts, err := stageFile(g.reader, path, [][]int{{3}}, "mode=overwrite")
		must(t, err)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		wantError(t, g.reader.CommitFile(cancelled, job, parts, nil), "canceled")
		equal(t, left(t), before)

		must(t, errorOf(writeOne(g.reader, path, [][]string{{"new"}}, "mode=overwrite", "format=txt")))
		equal(t, left(t), map[string]string{"a.json": "new\n"})
	})
}

func TestOneFileKeepsALinkAndItsTargetsPermissions(t *testing.T) {
	dir := tree(t, "real.txt", "old")
	must(t, errors.Join(os.Chmod(dir+"/real.txt", 0o600), os.Symlink("real.txt", dir+"/link.txt")))
	must(t, errorOf(writeOne(local, dir+"/link.txt", [][]string{{"new"}}, "mode=overwrite")))
	equal(t, snapshot(t, dir), map[string]string{"real.txt": "new\n", "link.txt": "new\n"})
	stat, err := os.Stat(dir + "/real.txt")
	must(t, err)
	equal(t, stat.Mode().Perm(), 0o600)
}

func TestOneFileRefusesWhatItCannotBe(t *testing.T) {
	dir := tree(t, "folder.csv/part", "")
	for want, call := range map[string][]string{
		"does not say which format": {"a.dat"},
		"want csv, tsv":             {"a.csv", "format=orc"},
		"cannot be appended to":     {"a.csv", "mode=append"},
		"unknown option":            {"a.csv", "partitionBy=Zone"},
		"compresses itself":         {"a.parquet.gz"},
		"does not go with":          {"a.csv", "compression=gzip"},
		"is a folder":               {"folder.csv", "mode=overwrite"},
	} {
		wantError(t, errorOf(writeOne(local, dir+"/"+call[0], [][]zoned{{{"a", 1}}}, call[1:]...)), "WriteFile: ", want)
	}
	equal(t, len(snapshot(t, dir)), 1)
}

func TestAJoinedParquetFileKeepsItsPageIndex(t *testing.T) {
	content, err := writeOne(local, "-", [][]zoned{{{"a", 1}}, {{"b", 2}, {"c", 3}}}, "format=parquet")
	must(t, err)
	file, err := pq.OpenFile(strings.NewReader(content), int64(len(content)))
	must(t, err)
	equal(t, file.NumRows(), 3)
	for i, group := range file.RowGroups() {
		for j, chunk := range group.ColumnChunks() {
			pages, err := chunk.OffsetIndex()
			must(t, err)
			equal(t, pages.Offset(0), file.Metadata().RowGroups[i].Columns[j].MetaData.DataPageOffset)
		}
	}
}

// cellsOf returns each cell of a workbook as its place, its type or style, and its value.
func cellsOf(t *testing.T, content string) (cells []string) {
	archive, err := zip.NewReader(strings.NewReader(content), int64(len(content)))
	must(t, err)
	var sheet struct {
		Cells []struct {
			Place string `xml:"r,attr"`
			Type  string `xml:"t,attr"`
			Style string `xml:"s,attr"`
			Value string `xml:"v"`
			Text  string `xml:"is>t"`
		} `xml:"sheetData>row>c"`
	}
	for _, file := range archive.File {
		part, err := file.Open()
		must(t, err)
		text, err := io.ReadAll(part)
		must(t, err)
		must(t, xml.NewDecoder(bytes.NewReader(text)).Decode(&sheet))
	}
	for _, c := range sheet.Cells {
		cells = append(cells, fmt.Sprintf("%s %s%s %s%s", c.Place, c.Type, c.Style, c.Value, c.Text))
	}
	return cells
}

func TestAWorkbookHasTypedCells(t *testing.T) {
	type row struct {
		S  string
		N  int
		F  Option[float64]
		OK bool
		At time.Time
	}
	content, err := writeOne(local, "-", [][]row{
		{{"=1+1", -7, some(2.5), true, march4.Add(6 * time.Hour)}},
		{{"007 <\x01\n_x0041_", 1234567890123456789, Option[float64]{}, false, march4.AddDate(-200, 0, 0)}},
		{{F: some(math.NaN()), At: march4}},
	}, "format=xlsx")
	must(t, err)
	equal(t, cellsOf(t, content), []string{
		"A1 inlineStr3 S", "B1 inlineStr3 N", "C1 inlineStr3 F", "D1 inlineStr3 OK", "E1 inlineStr3 At",
		"A2 inlineStr =1+1", "B2  -7", "C2  2.5", "D2 b 1", "E2 2 46085.25",
		"A3 inlineStr 007 <_x0001_\n_x005F_x0041_", "B3 inlineStr 1234567890123456789", "D3 b 0",
		"E3 inlineStr 1826-03-04T00:00:00Z",
		"A4 inlineStr ", "B4  0", "C4 inlineStr NaN", "D4 b 0", "E4 2 46085",
	})
}

func TestAWorkbookRefusesWhatASheetCannotHold(t *testing.T) {
	dir := t.TempDir()
	half := make([]Option[int], xlsx.MaxRows/2)
	wantError(t, errorOf(writeOne(local, dir+"/a.xlsx", [][]Option[int]{half, half})), "1,048,576 rows")
	wantError(t, errorOf(writeOne(local, dir+"/a.xlsx", [][]string{{strings.Repeat("x", 1<<15)}})), "32,767 characters")
	equal(t, snapshot(t, dir), nil)
}
