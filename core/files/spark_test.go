package files

import (
	"cmp"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

// The rows of testdata/spark/exchange.py.
type (
	SparkFlat struct {
		ID         int
		Name       Option[string]
		Price, Big float64
		Score      *float64
		Done       bool
		At, Day    time.Time
		Region     Option[string]
	}
	sparkHome struct {
		City string
		Zip  Option[int]
	}
	sparkNested struct {
		SparkFlat
		Tags   []string
		Grid   [][]Option[int]
		Counts map[string]int
		Home   *sparkHome
	}
)

var (
	sparkLines = []string{"one", "", "två"}
	sparkFlats = []SparkFlat{
		{ID: 2, Price: -0.05, At: time.Date(1960, 1, 2, 23, 0, 0, 0, time.UTC),
			Day: time.Date(1960, 1, 2, 0, 0, 0, 0, time.UTC)},
		{
			9007199254740993, some("say \"hi\", Süd\nb\\c"), 12.5, -12345678901.0625, new(1.5), true,
			time.Date(2026, 3, 4, 5, 6, 7, 123e6, time.UTC), march4, some("north/1"),
		},
	}
	sparkRows = []sparkNested{
		{sparkFlats[0], nil, [][]Option[int]{}, map[string]int{}, nil},
		{sparkFlats[1], []string{"a", ""}, [][]Option[int]{{some(1), {}}, {}, nil},
			map[string]int{"k": 1}, &sparkHome{City: "Oslo"}},
	}
)

// TestSparkExchange has Spark and ferro read each other's output. FERRO_TEST_PYSPARK names a Python that has pyspark.
func TestSparkExchange(t *testing.T) {
	python := os.Getenv("FERRO_TEST_PYSPARK")
	if python == "" {
		t.Skip("set FERRO_TEST_PYSPARK to a Python that has pyspark")
	}
	dir := t.TempDir()
	ours := dir + "/ferro/"
	must(t, save(local, Text, ours+"text", [][]string{sparkLines}))
	must(t, save(local, Text, ours+"text-gzip", [][]string{sparkLines}, "compression=gzip"))
	must(t, save(local, CSV, ours+"csv", [][]SparkFlat{sparkFlats, nil}))
	must(t, save(local, CSV, ours+"csv-folders", [][]SparkFlat{sparkFlats}, "partitionBy=Region,Day"))
	must(t, save(local, JSON, ours+"json", [][]sparkNested{sparkRows}))
	for name, option := range map[string]string{"": "mode=error", "-zstd": "compression=zstd",
		"-gzip": "compression=gzip", "-folders": "partitionBy=Region,At"} {
		must(t, save(local, Parquet, ours+"parquet"+name, [][]sparkNested{sparkRows, nil}, option))
	}
	spark := exec.CommandContext(t.Context(), python, "testdata/spark/exchange.py", dir)
	spark.Env = append(os.Environ(), "PYSPARK_PYTHON="+python, "SPARK_LOCAL_IP=127.0.0.1", "TZ=UTC")
	if output, err := spark.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	readsSparksOutput(t, dir+"/spark/")
}

// The files are what exchange.py saved under Spark 4.1.2.
func TestReadsWhatSparkSaved(t *testing.T) { readsSparksOutput(t, "testdata/spark/saved/") }

func readsSparksOutput(t *testing.T, dir string) {
	wantRead(t, sparkLines, Text, dir+"text")
	for _, name := range []string{"csv", "csv-folders"} {
		got, err := read[SparkFlat](CSV, dir+name, `escape=\`)
		must(t, err)
		slices.SortFunc(got, func(a, b SparkFlat) int { return cmp.Compare(a.ID, b.ID) })
		equal(t, got, sparkFlats)
	}
	for _, name := range []string{"json", "parquet-int96", "parquet-folders", "parquet-legacy"} {
		format := JSON
		if strings.HasPrefix(name, "parquet") {
			format = Parquet
		}
		got, err := read[sparkNested](format, dir+name)
		must(t, err)
		slices.SortFunc(got, func(a, b sparkNested) int { return cmp.Compare(a.ID, b.ID) })
		equal(t, got, sparkRows)
	}
	type exact struct{ Price, Big string }
	wantRead(t, []exact{{"12.50", "-12345678901.0625"}, {"-0.05", "0.0000"}}, Parquet, dir+"parquet-legacy")
}
