//go:build linux

package e2e

import (
	"bytes"
	byteorder "encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

type tableRow struct {
	ID, K int64
	X     float64
	S     *string   `parquet:"S,dict"`
	T     time.Time `parquet:"T,timestamp(microsecond)"`
	D     int32     `parquet:"D,date"`
	O     *int64
	B     bool
	Note  string
}

// writeTables writes the same rows in every format, with nulls, NaN, and times around a new year in several zones.
func writeTables(t *testing.T, random *rand.Rand, dir string) {
	var rows []tableRow
	csv, json := "ID,K,X,S,T,D,O,B,Note\n", ""
	for id := range int64(300) {
		zone := time.FixedZone("", (random.IntN(25)-12)*3600)
		r := tableRow{
			ID: id, K: random.Int64N(7), X: float64(id/20) + random.Float64(), D: int32(11290 + id/5), B: id < 120,
			T: time.Date(2000, 12, 31, int(id/6), 0, 0, 0, time.UTC).In(zone), Note: fmt.Sprint("note ", id),
		}
		text, number, nullable := []string{"", "a", "ab", "b", "é"}[(id/40+random.Int64N(2))%5], "", "null"
		if text != "" {
			r.S = &text
		}
		if random.IntN(3) > 0 && id/50 != 2 {
			r.O = new(id/30 + 1)
			number, nullable = fmt.Sprint(*r.O), fmt.Sprint(*r.O)
		}
		at, day := r.T.Format(time.RFC3339), time.Unix(int64(r.D)*86400, 0).UTC().Format(time.DateOnly)
		json += fmt.Sprintf(`{"ID":%d,"K":%d,"X":%v,"S":%q,"T":%q,"D":%q,"O":%s,"B":%v,"Note":%q}`+"\n",
			id, r.K, r.X, text, at, day, nullable, r.B, r.Note)
		if random.IntN(40) == 0 {
			r.X = math.NaN()
		}
		csv += fmt.Sprintf("%d,%d,%v,%s,%s,%s,%s,%v,%s\n", id, r.K, r.X, text, at, day, number, r.B, r.Note)
		rows = append(rows, r)
	}
	plain := parquetOf(t, rows)
	for name, content := range map[string][]byte{
		"rows.csv": []byte(csv), "rows.jsonl": []byte(json), "plain.parquet": plain,
		"bad.csv":   []byte(strings.NewReplacer("2000-12-2", "someday ", "\n17", "\nx17").Replace(csv)),
		"bad.jsonl": []byte(strings.NewReplacer(`"K":3,"X":1`, `"K":3.5,"X":1`, `"note 2`, `note 2`).Replace(json)),
		"coded.parquet": parquetOf(t, rows, parquet.DefaultEncodingFor(parquet.Int64, &parquet.RLEDictionary),
			parquet.DefaultEncodingFor(parquet.Int32, &parquet.RLEDictionary)),
		"bare.parquet": withStatistics(t, plain, func(s *format.Statistics) { *s = format.Statistics{} }),
		"swapped.parquet": withStatistics(t, plain, func(s *format.Statistics) {
			s.MinValue, s.MaxValue, s.Min, s.Max = s.MaxValue, s.MinValue, s.Max, s.Min
		}),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func parquetOf(t *testing.T, rows []tableRow, options ...parquet.WriterOption) []byte {
	var file bytes.Buffer
	options = append(options, parquet.MaxRowsPerRowGroup(70), parquet.PageBufferSize(64))
	if err := parquet.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// withStatistics returns a copy of a Parquet file without its page indexes, and with each column's statistics changed.
func withStatistics(t *testing.T, file []byte, change func(*format.Statistics)) []byte {
	end := len(file) - 8
	start := end - int(byteorder.LittleEndian.Uint32(file[end:]))
	var footer format.FileMetaData
	if err := thrift.Unmarshal(new(thrift.CompactProtocol), file[start:end], &footer); err != nil {
		t.Fatal(err)
	}
	for _, group := range footer.RowGroups {
		for i := range group.Columns {
			column := &group.Columns[i]
			column.ColumnIndexOffset, column.ColumnIndexLength = 0, 0
			change(&column.MetaData.Statistics)
		}
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		t.Fatal(err)
	}
	changed := append(bytes.Clone(file[:start]), encoded...)
	return append(byteorder.LittleEndian.AppendUint32(changed, uint32(len(encoded))), "PAR1"...)
}
