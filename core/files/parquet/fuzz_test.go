package parquet

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	pq "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"

	"github.com/ferro/ferro/core/batch"
	"github.com/ferro/ferro/core/files/option"
	"github.com/ferro/ferro/core/files/parquet/meta"
	"github.com/ferro/ferro/core/files/scan"
	"github.com/ferro/ferro/core/scalar"
)

// typeFor makes a Go type that holds a shape, so that whatever schema the fuzzer makes has its columns decoded.
func typeFor(shape *Shape) reflect.Type {
	t := reflect.TypeFor[string]()
	switch shape.Kind {
	case Record:
		var fields []reflect.StructField
		for i, part := range shape.Parts[:min(len(shape.Parts), 26)] {
			part.Name = string(rune('A' + i))
			fields = append(fields, reflect.StructField{Name: part.Name, Type: typeFor(part)})
		}
		t = reflect.StructOf(fields)
	case List:
		return reflect.SliceOf(typeFor(shape.Parts[0]))
	case Map:
		return reflect.MapOf(t, typeFor(shape.Parts[1]))
	case Int:
		t = reflect.TypeFor[int]()
	case Float:
		t = reflect.TypeFor[float64]()
	case Decimal:
		t = reflect.TypeFor[scalar.Decimal]()
	case Date, Time:
		t = reflect.TypeFor[time.Time]()
	case TimeOfDay, Duration, Interval:
		t = reflect.TypeFor[time.Duration]()
	}
	if shape.Optional && t.Kind() != reflect.String {
		return reflect.PointerTo(t)
	}
	return t
}

// readAll reads the start of a file twice: whole, and with a bound on its first column.
func readAll(content []byte) error {
	file, err := Open(bytes.NewReader(content), int64(len(content)), "fuzzed")
	if err != nil {
		return err
	}
	row := typeFor(file.Shape)
	specs := []scan.Spec{{}}
	if row.NumField() > 0 && scan.Comparable(row.Field(0).Type) {
		specs = append(specs, scan.Spec{Bounds: []scan.Bound{{Field: scan.Path{0}, Values: []scan.Value{{Int: 30}}}}})
	}
	for _, spec := range specs {
		reader, err := file.NewReader(Request{
			Row: row, Options: &option.Set{TimeZone: time.UTC}, Scan: spec, End: math.MaxInt64,
			BatchBytes: 1 << 20, MaxRowBytes: 4 << 20, Skipped: &scan.Skipped{},
		})
		if err != nil {
			return err
		}
		defer reader.Close()
		rows := batch.TypeOf(row).Make(16)
		for range 10 {
			if _, err := reader.Decode(rows); err != nil {
				return err
			}
		}
	}
	return nil
}

func allocatedBytes() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// checkDamaged allows wrong rows, since not every part of a file has a checksum, but no panic and no large allocation.
func checkDamaged(t *testing.T, content []byte) {
	before := allocatedBytes()
	if err := readAll(content); err != nil && !strings.Contains(err.Error(), "fuzzed") &&
		!strings.HasPrefix(err.Error(), "column ") {
		t.Fatalf("the error does not name the file: %v", err)
	}
	if allocated := allocatedBytes() - before; allocated > 256<<20 {
		t.Fatalf("%d bytes took %d of memory", len(content), allocated)
	}
}

// mendChecksums makes each page's checksum right again, where that keeps its length, so that damage in a page reaches
// the decoders.
func mendChecksums(content []byte) {
	for at := len(meta.Magic); at < len(content); {
		header, length, err := meta.DecodePageHeader(content[at:])
		if err != nil || header.Size < 0 || header.Size > len(content)-at-length {
			return
		}
		stated := binary.AppendVarint(nil, int64(int32(header.Checksum)))
		right := binary.AppendVarint(nil, int64(int32(crc32.ChecksumIEEE(content[at+length:][:header.Size]))))
		if i := bytes.Index(content[at:at+length], stated); header.HasChecksum && i >= 0 && len(stated) == len(right) {
			copy(content[at+i:], right)
		}
		at += length + header.Size
	}
}

func seedFiles(t testing.TB) (seeds [][]byte) {
	type inner struct {
		Flags []bool
		Split float32 `parquet:",split"`
	}
	type row struct {
		Serial   int64  `parquet:",delta"`
		Word     string `parquet:",dict,optional"`
		Prefixed string `parquet:",delta"`
		Plain    string `parquet:",plain"`
		Price    int64  `parquet:",decimal(2:12)"`
		Inner    *inner
		Counts   map[string][]int32
	}
	rows := make([]row, 40)
	for i := range rows {
		text := strings.Repeat("ab", i%4)
		rows[i] = row{int64(i), text, text, text, int64(i), nil, map[string][]int32{text: {1, 2}}}
		if i%3 > 0 {
			rows[i].Inner = &inner{make([]bool, i%5), 1}
		}
	}
	for i, codec := range []compress.Codec{&pq.Uncompressed, &pq.Uncompressed, &pq.Snappy,
		&pq.Zstd, &pq.Gzip, &pq.Brotli} {
		var content bytes.Buffer
		if err := pq.Write(&content, rows, pq.Compression(codec), pq.DataPageVersion(1+i%2)); err != nil {
			t.Fatal(err)
		}
		if err := readAll(content.Bytes()); err != nil {
			t.Fatal(err)
		}
		seeds = append(seeds, content.Bytes())
	}
	paths, _ := filepath.Glob("../testdata/parquet/*.parquet")
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		seeds = append(seeds, content)
	}
	return seeds
}

func TestRandomDamageIsNeverAPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	for _, seed := range seedFiles(t) {
		for range 500 {
			content := slices.Clone(seed)
			for range 1 + random.IntN(3) {
				content[random.IntN(len(content))] = []byte{0, 1, 0x7f, 0xff, byte(random.Uint32())}[random.IntN(5)]
			}
			mendChecksums(content)
			checkDamaged(t, content)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range seedFiles(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		content = slices.Clone(content)
		mendChecksums(content)
		checkDamaged(t, content)
	})
}
