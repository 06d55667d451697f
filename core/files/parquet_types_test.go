package files

import (
	"encoding/binary"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ferro/ferro/core/scalar"
)

const otherWriters = "testdata/parquet/"

func day(year int, month time.Month, d int) time.Time {
	return time.Date(year, month, d, 0, 0, 0, 0, time.UTC)
}

func TestParquetDurationsHaveTheUnitOfTheirWriter(t *testing.T) {
	wantRead(t, []time.Duration{90 * time.Second}, Parquet, otherWriters+"dur_polars.parquet")
	wantRead(t, []time.Duration{90 * time.Second}, Parquet, otherWriters+"spark-interval.parquet")
	wantRead(t, []int{90_000_000}, Parquet, otherWriters+"spark-interval.parquet")
}

func TestParquetInHadoopLZ4(t *testing.T) {
	wantRead(t, []int{1}, Parquet, otherWriters+"spark-lz4.parquet")
}

func TestParquetInSparksOldCalendar(t *testing.T) {
	type row struct{ D, T time.Time }
	wantRead(t, []row{{day(1, 1, 1), day(1500, 3, 1)}}, Parquet, otherWriters+"spark-old-calendar.parquet")

	type stored struct {
		Day int32 `parquet:"day,date"`
		At  int64 `parquet:"at,timestamp(microsecond)"`
	}
	type shown struct {
		Day scalar.Date
		At  time.Time
	}
	// The day before 1582-10-15 was 10-04, and the old classes have Los Angeles 8 hours behind, not 7:52:58.
	rows := []stored{{-141428, day(1880, 1, 1).UnixMicro()}, {-141427, 0}}
	path := libraryFile(t, rows, pq.KeyValueMetadata("org.apache.spark.version", "2.4.6"))
	wantRead(t, []shown{
		{scalar.DateOf(day(1582, 10, 4)), day(1880, 1, 1).Add(-7*time.Minute - 2*time.Second)},
		{scalar.DateOf(day(1582, 10, 15)), day(1970, 1, 1)},
	}, Parquet, path, "timeZone=America/Los_Angeles")
}

func TestParquetDatesInAZoneThatSkipsMidnight(t *testing.T) {
	path := savedFile(t, []scalar.Date{scalar.DateOf(day(2026, 9, 6))})
	got, err := read[time.Time](Parquet, path, "timeZone=America/Santiago")
	must(t, err)
	equal(t, got[0].Format(time.RFC3339), "2026-09-06T01:00:00-03:00")
}

func TestParquetInt96BeyondNanoseconds(t *testing.T) {
	int96 := func(micros int64) deprecated.Int96 { // as Spark computes it, overflow and all
		const perDay = 86400e6
		julian := micros + 2440588*perDay
		nanos := julian % perDay * 1000
		return deprecated.Int96{uint32(nanos), uint32(nanos >> 32), uint32(julian / perDay)}
	}
	type row struct{ At deprecated.Int96 }
	want := []time.Time{day(9999, 12, 31), day(1, 1, 1), day(290000, 12, 30).Add(23 * time.Hour)}
	var rows []row
	for _, at := range want {
		rows = append(rows, row{int96(at.UnixMicro())})
	}
	wantRead(t, want, Parquet, libraryFile(t, rows))
}

func TestParquetHalfFloatsAndIntervals(t *testing.T) {
	type stored struct {
		Half [2]byte
		Span [12]byte
	}
	var rows []stored
	for i, bits := range []uint16{0x3e00, 0x8001, 0xfc00, 0x7e00} {
		var row stored
		binary.LittleEndian.PutUint16(row.Half[:], bits)
		_, err := binary.Encode(row.Span[:], binary.LittleEndian, []uint32{uint32(i / 3), uint32(i), 1500})
		must(t, err)
		rows = append(rows, row)
	}
	path := libraryFile(t, rows)
	rewriteFooter(t, path, func(footer *format.FileMetaData) {
		footer.Schema[1].LogicalType.Value = &format.Float16Type{}
		footer.Schema[2].ConvertedType.Set(deprecated.Interval)
		footer.RowGroups[0].Columns[0].MetaData.KeyValueMetadata = []format.KeyValue{{Key: "of", Value: "a column"}}
	})
	type half struct{ Half float64 }
	wantRead(t, []half{{1.5}, {-0x1p-24}, {math.Inf(-1)}, {math.NaN()}}, Parquet, path)
	type text struct{ Span string }
	wantRead(t, []text{{"P0M0DT1.5S"}, {"P0M1DT1.5S"}, {"P0M2DT1.5S"}, {"P1M3DT1.5S"}}, Parquet, path)
	type duration struct{ Span time.Duration }
	wantError(t, errorOf(read[duration](Parquet, path)), "row 4", "make the field a string")
	const rest = 1500 * time.Millisecond
	wantRead(t, []duration{{rest}, {24*time.Hour + rest}, {48*time.Hour + rest}}, Parquet, path, "mode=DROPMALFORMED")
}

func TestParquetNeverDropsNanosecondsSilently(t *testing.T) {
	fine := time.Unix(1, 123456789).UTC()
	rows := []time.Time{day(2026, 1, 1), fine}
	wantError(t, saveError(t, rows), "row 2", "microseconds", "timeUnit=ns")
	wantRead(t, rows, Parquet, savedFile(t, rows, "timeUnit=ns"))
	wantRead(t, []time.Time{rows[0], fine.Truncate(time.Microsecond)}, Parquet, savedFile(t, rows, "timeUnit=us"))
	wantError(t, saveError(t, []time.Time{{}}, "timeUnit=ns"), "too far from 1970")

	type tagged struct {
		At time.Time `parquet:",unit=ns,local"`
	}
	path := savedFile(t, []tagged{{fine}}, "timeZone=+02:00")
	wantRead(t, []tagged{{fine}}, Parquet, path, "timeZone=+02:00")
	wantRead(t, []tagged{{fine.Add(2 * time.Hour)}}, Parquet, path)
}

func decimals(t *testing.T, texts ...string) (values []scalar.Decimal) {
	for _, text := range texts {
		value, err := scalar.ParseDecimal(text)
		must(t, err)
		values = append(values, value)
	}
	return values
}

func TestParquetDecimalsLoseNoDigit(t *testing.T) {
	wantRead(t, decimals(t, "9007199254740993", "9007199254740992"), Parquet, otherWriters+"dec38.parquet")

	for _, texts := range [][]string{
		{"19.90", "-0.05", "0.00", "-123456789012.34", "99999999999999999999.99"},
		{"-0.000000000000000001", "12345678901234567890.123456789012345678"},
	} {
		got, err := read[scalar.Decimal](Parquet, savedFile(t, decimals(t, texts...)))
		must(t, err)
		for i, value := range got {
			equal(t, value.String(), texts[i])
		}
	}
	type price struct {
		Small scalar.Decimal   `parquet:",precision=4,scale=2"`
		Large []scalar.Decimal `parquet:",precision=18,scale=3"`
	}
	type spelled struct {
		Small string
		Large []float64
	}
	values := decimals(t, "-99.99", "1.5", "100", "0.125")
	wantRead(t, []spelled{{"-99.99", []float64{1.5, 100}}}, Parquet, savedFile(t, []price{{values[0], values[1:3]}}))
	wantError(t, saveError(t, []price{{values[1], nil}, {values[2], nil}}), "row 2", "column Small: 100 does not fit")
	wantError(t, saveError(t, []price{{values[3], nil}}), "0.125 does not fit in 4 digits with 2 after the point")

	wantRead(t, decimals(t, "19.99"), Parquet, savedFile(t, []*big.Rat{big.NewRat(1999, 100)}))
	wantError(t, saveError(t, []*big.Rat{big.NewRat(1, 3)}), "1/3 is no decimal")
	type misspelled struct {
		Price scalar.Decimal `parquet:",scael=2"`
	}
	wantError(t, saveError(t, []misspelled{}), `"scael=2" is not understood`)
}

func TestParquetRefusesStringsThatAreNotUTF8(t *testing.T) {
	type row struct{ Words []Option[string] }
	rows := []row{{[]Option[string]{some("a"), {}}}, {}, {[]Option[string]{{}, some("caf\xe9")}}}
	wantError(t, saveError(t, rows), `row 3 of a file: column Words.list.element: "caf\xe9" is not UTF-8`)
}

func TestParquetStatisticsAreShort(t *testing.T) {
	type row struct {
		Text  string
		Bytes []byte
	}
	rows := []row{{"a" + strings.Repeat("é", 1<<20), []byte(strings.Repeat("\xff", 100))}}
	path := savedFile(t, rows)
	wantRead(t, rows, Parquet, path)
	rewriteFooter(t, path, func(footer *format.FileMetaData) {
		text, bytes := footer.RowGroups[0].Columns[0].MetaData.Statistics, footer.RowGroups[0].Columns[1].MetaData.Statistics
		equal(t, string(text.MinValue), "a"+strings.Repeat("é", 31))
		equal(t, string(text.MaxValue), "a"+strings.Repeat("é", 30)+"ê")
		equal(t, bytes.MaxValue, nil) // nothing short is greater
	})
}

func TestParquetMapsWithAnyKeyReadAsPairs(t *testing.T) {
	type row struct{ Scores map[float64]string }
	type pairs struct{ Scores []Pair[float64, string] }
	path := libraryFile(t, []row{{map[float64]string{1.5: "a"}}, {}})
	wantRead(t, []pairs{{[]Pair[float64, string]{{1.5, "a"}}}, {}}, Parquet, path)
}

func TestAnAppendKeepsTheDigitsOfDecimals(t *testing.T) {
	type cents struct {
		Price scalar.Decimal `parquet:",precision=9,scale=2"`
	}
	type unlimited struct{ Price scalar.Decimal }
	dir := t.TempDir() + "/out"
	must(t, save(local, Parquet, dir, [][]cents{{{}}}))
	wantError(t, save(local, Parquet, dir, [][]unlimited{{{}}}, "mode=append"), "decimal(9,2)", "decimal(38,18)")
}
