package files

import (
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/ferro/ferro/core/scalar"
)

func wantDeclared(t *testing.T, path string, fields ...string) {
	t.Helper()
	got, err := local.Infer(t.Context(), path)
	must(t, err)
	for _, field := range fields {
		if !strings.Contains(strings.Join(strings.Fields(got.Declaration), " "), " "+field+" ") {
			t.Errorf("no %s in\n%s", field, got.Declaration)
		}
	}
}

func TestInferKeepsTheTypesOfParquetColumns(t *testing.T) {
	wantDeclared(t, otherWriters+"dec38.parquet", "ID Decimal `parquet:\"id,precision=38,scale=0\"`")
	wantDeclared(t, otherWriters+"dur_polars.parquet", "Took time.Duration")
	type row struct {
		Day    scalar.Date
		At     time.Time        `parquet:",unit=ns,local"`
		Prices []scalar.Decimal `parquet:",precision=9,scale=2"`
	}
	wantDeclared(t, savedFile(t, []row{{At: day(2026, 1, 1)}}), "Day Date", "At time.Time `parquet:\",unit=ns,local\"`",
		"Prices []Decimal `parquet:\",precision=9,scale=2\"`")
	type floatKeys struct{ Scores map[float64]bool }
	wantDeclared(t, libraryFile(t, []floatKeys{{}}), "Scores []InRowScores", "Key float64 Value bool")
}

func TestInferWidensParquetColumnsBetweenFiles(t *testing.T) {
	wantDeclared(t, otherWriters+"evolve", "X float64", "Y Option[string] `parquet:\"y,omitempty\"`")
	type first struct {
		Amount scalar.Decimal `parquet:",precision=9,scale=2"`
		Day    scalar.Date
		Code   int
	}
	type second struct {
		Amount scalar.Decimal `parquet:",precision=6,scale=4"`
		Day    time.Time
		Code   string
	}
	wantDeclared(t, savedFile(t, []first{{}})+","+savedFile(t, []second{{}}),
		"Amount Decimal `parquet:\",precision=11,scale=4\"`", "Day time.Time", "Code string")
}

func TestAParquetColumnWithNoTypeTakesThatOfOtherFiles(t *testing.T) {
	untyped := libraryFile(t, []struct{ Tags *int32 }{{}})
	rewriteFooter(t, untyped, func(footer *format.FileMetaData) {
		footer.Schema[1].LogicalType.Value = &format.NullType{}
	})
	wantDeclared(t, untyped, "Tags Option[string]")
	type row struct{ Tags []int }
	both := untyped + "," + savedFile(t, []row{{[]int{1}}})
	wantDeclared(t, both, "Tags []int")
	wantRead(t, []row{{}, {[]int{1}}}, Parquet, both)
}
