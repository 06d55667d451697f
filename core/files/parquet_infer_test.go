package files

import (
	"fmt"
	"reflect"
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
	wantDeclared(t, otherWriters+"dec38.parquet", "ID Decimal `column:\"id\" parquet:\",precision=38,scale=0\"`")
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

func TestInferredTagsKeepNarrowTypes(t *testing.T) {
	type narrow struct {
		Tiny  int8
		Count []uint32
		Ratio float32
		At    time.Time `parquet:",unit=ms"`
	}
	type inferred struct {
		Tiny  int   `parquet:",type=int8"`
		Count []int `parquet:",type=uint32"`
		Ratio float32
		At    time.Time     `parquet:",unit=ms"`
		Clock time.Duration `parquet:",type=time"`
		ID    string        `parquet:",type=uuid"`
		Doc   string        `parquet:",type=json"`
	}
	var fields []string
	for field := range reflect.TypeFor[inferred]().Fields() {
		fields = append(fields, strings.TrimSuffix(fmt.Sprintf("%s %s `%s`", field.Name, field.Type, field.Tag), " ``"))
	}
	at := day(2026, 1, 1)
	good := inferred{-128, []int{1<<32 - 1}, 0.1, at, time.Hour, "f47ac10b-58cc-4372-a567-0e02b2c3d479", "{}"}
	path := savedFile(t, []inferred{good})
	wantDeclared(t, savedFile(t, []narrow{{At: at}}), fields[:4]...)
	wantDeclared(t, path, fields...)
	wantRead(t, []inferred{good}, Parquet, path)
	wantRead(t, []narrow{{-128, []uint32{1<<32 - 1}, 0.1, at}}, Parquet, path)
	for want, spoil := range map[string]func(*inferred){
		"128 is out of range for int8":  func(r *inferred) { r.Tiny = 128 },
		"-1 is out of range for uint32": func(r *inferred) { r.Count = []int{-1} },
		"no time of day":                func(r *inferred) { r.Clock = 25 * time.Hour },
		"not a UUID":                    func(r *inferred) { r.ID = "f47a" },
		"not JSON":                      func(r *inferred) { r.Doc = "{" },
	} {
		bad := good
		spoil(&bad)
		wantError(t, saveError(t, []inferred{good, bad}), "row 2", want)
	}
}

func TestInferWidensParquetColumnsBetweenFiles(t *testing.T) {
	wantDeclared(t, otherWriters+"evolve", "X float64", "Y Option[string] `column:\"y\" parquet:\",omitempty\"`")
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
