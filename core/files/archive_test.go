package files

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/zlib"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

func packed[W io.WriteCloser](t testing.TB, open func(io.Writer) W, text string) string {
	var out bytes.Buffer
	w := open(&out)
	must(t, errorOf(io.WriteString(w, text)))
	must(t, w.Close())
	return out.String()
}

func newZstdWriter(out io.Writer) *zstd.Encoder {
	w, _ := zstd.NewWriter(out, zstd.WithEncoderConcurrency(1)) // the option is valid
	return w
}

func zipped(t testing.TB, namesAndContents ...string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for i := 0; i < len(namesAndContents); i += 2 {
		member, err := w.Create(namesAndContents[i])
		must(t, err)
		must(t, errorOf(io.WriteString(member, namesAndContents[i+1])))
	}
	must(t, w.Close())
	return out.String()
}

func compressions(t testing.TB, text string) map[string]string {
	half := len(text) / 2
	newSnappyWriter := func(out io.Writer) *s2.Writer { return s2.NewWriter(out, s2.WriterSnappyCompat()) }
	return map[string]string{
		"gzip":        packed(t, gzip.NewWriter, text[:half]) + packed(t, gzip.NewWriter, text[half:]) + "\x00\x00\x00",
		"gzip twice":  packed(t, gzip.NewWriter, packed(t, gzip.NewWriter, text)),
		"zlib":        packed(t, zlib.NewWriter, text[:half]) + packed(t, zlib.NewWriter, text[half:]),
		"zstd":        packed(t, newZstdWriter, text),
		"lz4":         packed(t, lz4.NewWriter, text),
		"snappy":      packed(t, newSnappyWriter, text),
		"zip":         zipped(t, "in.csv", text),
		"gzip in zip": zipped(t, "in.csv.gz", packed(t, gzip.NewWriter, text)),
	}
}

// The text is long enough to be read ahead on another goroutine.
func TestCompressionIsToldByContent(t *testing.T) {
	var text strings.Builder
	text.WriteString("value\n")
	const rows = 150_000
	for i := range rows {
		fmt.Fprintln(&text, i)
	}
	for name, stored := range compressions(t, text.String()) {
		in := input[int](CSV, file(t, "in.gz.1", stored))
		in.MinPartitions = 3
		got, err := collect[int](local, in)
		must(t, err)
		equal(t, []any{name, len(got), got[rows-1]}, []any{name, rows, rows - 1})
		wantError(t, errorOf(read[string](Text, file(t, "cut", stored[:len(stored)*3/4]))), "cut")
	}
}

func TestTextThatStartsLikeAnArchiveIsText(t *testing.T) {
	for _, line := range []string{"BZh91AY&SY", "PK", "x^2", "PAR1,PAR2", "MZ"} {
		wantRead(t, []string{line}, Text, file(t, "in", line))
	}
}

func TestZstdWithALongWindow(t *testing.T) {
	// A frame whose window is 2 GiB, with one raw block.
	wantRead(t, []string{"a", "b"}, Text, file(t, "in.zst", "\x28\xb5\x2f\xfd\x00\xa8\x21\x00\x00a\nb\n"))
}

func TestAZipIsReadAsAFolder(t *testing.T) {
	type row struct{ A, Year int }
	path := file(t, "in.zip", zipped(t, "year=2026/b.csv", "b;a\n0;2\n", "year=2025/a.csv", "a\n1\n", "year=2025/", "",
		"__MACOSX/._a.csv", "\x00", "README.txt", "About this data"))
	wantRead(t, []row{{1, 2025}, {2, 2026}}, CSV, path)
	wantError(t, errorOf(read[int](CSV, file(t, "in.zip", zipped(t, "a.csv", "value\nx")))), "in.zip/a.csv:2")
}

func TestOtherArchivesAreRefusedByName(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	must(t, w.WriteHeader(&tar.Header{Name: "a.csv"}))
	must(t, w.Close())
	for stored, want := range map[string]string{
		archive.String(): "tar archive",
		packed(t, gzip.NewWriter, archive.String()): "tar archive",
		"\xfd7zXZ\x00\x00\x04":                      "xz",
		"7z\xbc\xaf\x27\x1c\x00\x04":                "7z archive",
		"PAR1\x15\x00":                              "ParquetFile",
		zipped(t, "[Content_Types].xml", "<Types/>", "xl/workbook.xml", ""): "Excel workbook",
	} {
		for _, format := range []Format{Text, WholeText, CSV, JSON} {
			wantError(t, errorOf(read[string](format, file(t, "in.txt", stored))), want)
		}
	}
	wantError(t, errorOf(read[string](Text, file(t, "in.snappy", "\x00\x00\x00\x02\x00\x00\x00\x04\x02\x04a\n"))),
		"a kind of .snappy file that cannot be read")
}

func TestTablesWithALogAreRefusedByName(t *testing.T) {
	for marker, want := range map[string]string{
		"t/_delta_log/0.json": "a Delta table", "t/.hoodie/hoodie.properties": "a Hudi table",
	} {
		t.Chdir(tree(t, marker, "", "t/day=1/a.parquet", "x"))
		for _, path := range []string{"t", "t/day=1", "t/*/*.parquet"} {
			wantError(t, errorOf(read[int](Parquet, path)), want)
			wantError(t, errorOf(local.Infer(t.Context(), path)), want)
		}
	}
	t.Chdir(tree(t, "t/metadata/v1.metadata.json", "{}", "t/data/day=1/a.parquet", "x"))
	for _, path := range []string{"t", "t/data", "t/**/*.parquet"} {
		wantError(t, errorOf(read[int](Parquet, path)), "an Iceberg table")
	}
}

// FuzzArchives has a damaged archive give lines or an error, and never a panic.
func FuzzArchives(f *testing.F) {
	for _, stored := range compressions(f, "a,b\n1,2\n") {
		f.Add(stored)
	}
	path, small := file(f, "in", ""), New(Settings{MaxRecordSize: 1 << 20})
	f.Fuzz(func(t *testing.T, stored string) {
		must(t, os.WriteFile(path, []byte(stored), 0o666))
		_, _ = collect[string](small, input[string](WholeText, path))
	})
}
