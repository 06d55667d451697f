package files

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
)

// encoded has a column in every encoding, as the library's tags choose them.
type encoded struct {
	Plain      int64     `parquet:"plain,plain"`
	Dictionary *int32    `parquet:"dictionary,dict"`
	Delta32    int32     `parquet:"delta32,delta"`
	Delta64    int64     `parquet:"delta64,delta"`
	Split      float64   `parquet:"split,split"`
	Single     *float32  `parquet:"single"`
	Flag       *bool     `parquet:"flag"`
	Text       string    `parquet:"text,plain"`
	Lengths    *string   `parquet:"lengths"`
	Prefixes   string    `parquet:"prefixes,delta"`
	Word       string    `parquet:"word,dict"`
	Bytes      []byte    `parquet:"bytes,dict"`
	Lists      [][]int64 `parquet:"lists,list"`
	Inner      *encodedInner
}

type encodedInner struct {
	Names []string
	Count *int64
}

// decoded is encoded without the library's tags.
type decoded struct {
	Plain      int64
	Dictionary *int32
	Delta32    int32
	Delta64    int64
	Split      float64
	Single     *float32
	Flag       *bool
	Text       string
	Lengths    *string
	Prefixes   string
	Word       string
	Bytes      []byte
	Lists      [][]int64
	Inner      *encodedInner
}

func maybe[T any](random *rand.Rand, value T) *T {
	if random.IntN(4) == 0 {
		return nil
	}
	return &value
}

func encodedRows(n int) []encoded {
	random := rand.New(rand.NewPCG(1, 2))
	rows := make([]encoded, n)
	for i := range rows {
		wide := int64(random.Uint64()) >> random.IntN(64)
		rows[i] = encoded{
			Plain: int64(i), Dictionary: maybe(random, int32(i/100)), Delta32: int32(wide), Delta64: wide,
			Split: random.NormFloat64(), Single: maybe(random, float32(math.Inf(i%2-1))), Flag: maybe(random, i%3 == 0),
			Text: strings.Repeat("é", i%5), Lengths: maybe(random, fmt.Sprint(wide)), Prefixes: fmt.Sprintf("key-%06d", i),
			Word: fmt.Sprint("w", random.IntN(37)), Bytes: []byte{byte(i % 7), 0xff},
			Inner: maybe(random, encodedInner{strings.Fields(strings.Repeat("a bc ", i%3)), maybe(random, wide)}),
		}
		for j := range random.IntN(3) {
			rows[i].Lists = append(rows[i].Lists, []int64{wide, 1, 2}[:j+i%2])
		}
	}
	rows[n/2].Lists = [][]int64{make([]int64, 3000)} // longer than a run of entries
	return rows
}

func TestParquetInEveryEncodingAndCodec(t *testing.T) {
	rows := encodedRows(2500)
	want := make([]decoded, len(rows))
	for i, row := range rows {
		want[i] = decoded(row)
	}
	for i, codec := range []compress.Codec{&pq.Uncompressed, &pq.Snappy, &pq.Gzip, &pq.Brotli, &pq.Zstd, &pq.Lz4Raw} {
		path := libraryFile(t, rows, pq.Compression(codec), pq.DataPageVersion(1+i%2), pq.MaxRowsPerRowGroup(1700),
			pq.PageBufferSize(1000<<(2*(i%3))), pq.DefaultEncodingFor(pq.Boolean, &pq.RLE))
		got, err := read[decoded](Parquet, path)
		must(t, err)
		sameRows(t, got, want)
	}
}

func TestTheLibraryReadsWhatFerroSaves(t *testing.T) {
	type row struct {
		Serial, Cycle int64
		Noise         *float64
		Flag          bool
		Word          string
	}
	random := rand.New(rand.NewPCG(3, 4))
	rows := make([]row, 70_000)
	for i := range rows {
		rows[i] = row{int64(i), int64(i / 40 % 9), maybe(random, random.Float64()), i%5 == 0, fmt.Sprint(i % 999)}
	}
	for _, compression := range []string{"snappy", "gzip", "zstd", "none"} {
		got, err := pq.ReadFile[row](savedFile(t, rows, "compression="+compression))
		must(t, err)
		sameRows(t, got, rows)
	}
}
