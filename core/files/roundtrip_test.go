package files

import (
	"fmt"
	"math"
	"net/netip"
	"os"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type Place struct {
	City string `csv:"city, or town" json:"town" parquet:"town"`
	Zip  Option[uint16]
}

// flat has every kind of field that a CSV cell can hold.
type flat struct {
	Place
	Text    string
	Note    Option[string]
	Count   int
	Small   int8
	Large   uint64
	Ratio   float64
	Single  float32
	Score   *float64
	Done    bool
	At      time.Time
	Wait    time.Duration
	Raw     []byte
	Address netip.Addr
	Pair    Pair[string, int32]
}

type nested struct {
	Flat   flat
	Tags   []string
	Grid   [][]Option[int]
	Places []*Place
	Home   Option[Place]
	Counts map[string][]int
	Names  map[int]Option[string]
	Point  [2]float64
}

func optional[T any](g *rapid.Generator[T]) *rapid.Generator[Option[T]] {
	return rapid.OneOf(rapid.Just(Option[T]{}), rapid.Map(g, some[T]))
}

var (
	awkwardText = rapid.StringOfN(rapid.RuneFrom([]rune("ab,;\"\\ \t\r\n#='|é\uFEFF\x00")), 0, 6, -1)
	anyFloat    = rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1)}))
	anyPlace    = rapid.Custom(func(t *rapid.T) Place {
		return Place{draw(t, awkwardText), draw(t, optional(rapid.Uint16()))}
	})
	anyFlat = rapid.Custom(func(t *rapid.T) flat {
		return flat{
			draw(t, anyPlace), draw(t, awkwardText), draw(t, optional(awkwardText)), draw(t, rapid.Int()), draw(t, rapid.Int8()),
			draw(t, rapid.Uint64()), draw(t, anyFloat), draw(t, rapid.Float32()),
			draw(t, rapid.Ptr(anyFloat, true)), draw(t, rapid.Bool()),
			time.UnixMicro(draw(t, rapid.Int64Range(-6e16, 2e17))), time.Duration(draw(t, rapid.Int64())),
			draw(t, rapid.SliceOfN(rapid.Byte(), 0, 4)),
			draw(t, rapid.SampledFrom([]netip.Addr{{}, netip.IPv6Loopback()})),
			Pair[string, int32]{draw(t, awkwardText), draw(t, rapid.Int32())},
		}
	})
	anyNested = rapid.Custom(func(t *rapid.T) nested {
		return nested{
			draw(t, anyFlat), draw(t, few(awkwardText)), draw(t, few(few(optional(rapid.Int())))),
			draw(t, few(rapid.Ptr(anyPlace, true))),
			draw(t, optional(anyPlace)), draw(t, rapid.MapOfN(awkwardText, few(rapid.Int()), 0, 3)),
			draw(t, rapid.MapOfN(rapid.Int(), optional(awkwardText), 0, 3)), [2]float64{draw(t, anyFloat), 1},
		}
	})
)

func draw[T any](t *rapid.T, g *rapid.Generator[T]) T { return g.Draw(t, "") }

func few[T any](g *rapid.Generator[T]) *rapid.Generator[[]T] {
	return rapid.OneOf(rapid.Just([]T(nil)), rapid.SliceOfN(g, 0, 3))
}

func readsBack[T any](t *testing.T, format Format, element *rapid.Generator[T], options ...string) {
	t.Run(fmt.Sprintf("%s %T %s", format, *new(T), options), func(t *testing.T) {
		dir := t.TempDir() + "/out"
		rapid.Check(t, func(t *rapid.T) {
			defer os.RemoveAll(dir)
			first, second := draw(t, few(element)), draw(t, few(element))
			must(t, save(local, format, dir, [][]T{first, second}, options...))
			wantRead(t, append(first, second...), format, dir, options...)
		})
	})
}

func TestWhatIsSavedReadsBackEqual(t *testing.T) {
	readsBack(t, CSV, anyFlat)
	readsBack(t, CSV, anyFlat, "sep=;", "decimal=,", `escape=\`, "nullValue=a", "header=false")
	readsBack(t, CSV, anyPlace, "sep=ab")
	readsBack(t, CSV, optional(awkwardText))
	readsBack(t, CSV, awkwardText, "header=false")
	readsBack(t, CSV, rapid.SliceOfN(awkwardText, 1, 3))
	readsBack(t, JSON, anyNested)
	readsBack(t, JSON, optional(anyFloat))
	readsBack(t, Parquet, anyNested)
	readsBack(t, Parquet, awkwardText)
	readsBack(t, Object, anyNested)
}
