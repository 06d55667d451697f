package files

import (
	"testing"

	"github.com/ferro/ferro/core/batch"
)

func TestASaveNeverMixesWithAnotherLayoutFormatOrColumns(t *testing.T) {
	type (
		renamed struct {
			Zone  string
			Count int
		}
		retyped struct{ Zone, N string }
		wider   struct {
			Zone string
			N, M int
		}
		lower struct {
			Zone string `csv:"zone"`
			N    int
		}
	)
	same, rows := batch.For[zoned](), [][]zoned{nil, {{"a", 1}, {"b", 2}}}
	onEachGround(t, func(t *testing.T, g ground) {
		for name, test := range map[string]struct {
			old  Output
			next Output
			want []string
		}{
			"partitioned over plain": {
				Output{Format: Parquet}, Output{Format: Parquet, Options: []string{"mode=overwrite", "partitionBy=Zone"}},
				[]string{"has no partitionBy, but this save has partitionBy=Zone", "partitionOverwriteMode=static"},
			},
			"other partitions": {
				Output{Format: CSV, Options: []string{"partitionBy=Zone"}},
				Output{Format: CSV, Options: []string{"mode=overwrite", "partitionBy=N"}},
				[]string{"has partitionBy=Zone, but this save has partitionBy=N"},
			},
			"partitions in another case": {
				Output{Format: CSV, Options: []string{"partitionBy=Zone"}},
				Output{Format: CSV, Options: []string{"mode=overwrite", "partitionBy=Zone"}, Elem: batch.For[lower]()},
				[]string{"partitionBy=zone"},
			},
			"plain after partitioned": {
				Output{Format: JSON, Options: []string{"partitionBy=Zone"}}, Output{Format: JSON},
				[]string{"has partitionBy=Zone, but this save has no partitionBy", `give "mode=overwrite" to`},
			},
			"JSON after CSV": {
				Output{Format: CSV, Options: []string{"compression=gzip"}}, Output{Format: JSON},
				[]string{"holds CSV", "writes JSON"},
			},
			"text after objects": {Output{Format: Object}, Output{Format: Text}, []string{"holds object files", "writes text"}},
			"other objects": {Output{Format: Object}, Output{Format: Object, Elem: batch.For[wider]()},
				[]string{"M int"}},
			"renamed in CSV": {
				Output{Format: CSV, Options: []string{"compression=zstd"}}, Output{Format: CSV, Elem: batch.For[renamed]()},
				[]string{"has the columns Zone,N, but this save has Zone,Count"},
			},
			"another separator": {Output{Format: CSV}, Output{Format: CSV, Options: []string{"mode=append", "sep=;"}},
				[]string{"Zone;N"}},
			"no header": {
				Output{Format: CSV}, Output{Format: CSV, Options: []string{"mode=append", "header=false"}},
				[]string{"has a header"},
			},
			"wider with no header": {
				Output{Format: CSV, Options: []string{"header=false"}},
				Output{Format: CSV, Options: []string{"mode=append", "header=false"}, Elem: batch.For[wider]()},
				[]string{"rows of 2 cells"},
			},
			"wider in JSON": {
				Output{Format: JSON}, Output{Format: JSON, Elem: batch.For[wider]()}, []string{"N, Zone", "Zone, N, M"},
			},
			"retyped in Parquet": {
				Output{Format: Parquet}, Output{Format: Parquet, Elem: batch.For[retyped]()},
				[]string{"N integer, Zone string, but this save has N string"},
			},
		} {
			t.Run(name, func(t *testing.T) {
				dir, left := g.place(name)
				must(t, save(g.reader, test.old.Format, dir, rows, test.old.Options...))
				before, next := left(t), test.next
				next.Path = dir
				if next.Options == nil {
					next.Options = []string{"mode=append"}
				}
				if next.Elem == nil {
					next.Elem = same
				}
				wantError(t, errorOf(g.reader.Begin(t.Context(), next)), test.want...)
				equal(t, left(t), before)
				must(t, save(g.reader, test.old.Format, dir, rows, append(test.old.Options, "mode=append")...))
			})
		}
	})
}

func TestAnAppendMatchesNamesAsReadersDo(t *testing.T) {
	type sparse struct {
		Zone string
		N    Option[int]
	}
	dir := tree(t, "a.csv", "\ufeff\"zone\", n\r\na,1\r\n", ".notes", "x", "_old/a.json", "{}")
	must(t, save(local, CSV, dir, [][]zoned{{{"b", 2}}}, "mode=append"))
	must(t, save(local, JSON, tree(t, "a.jsonl", `{"zone":"a"}`), [][]sparse{{{Zone: "b"}}}, "mode=append"))
}

func TestALayoutThatAppearsDuringASaveIsNotMixedWith(t *testing.T) {
	onEachGround(t, func(t *testing.T, g ground) {
		dir, left := g.place("out")
		job, parts := stage(t, g.reader, dir, [][]zoned{{{"a", 1}}}, "mode=append", "partitionBy=Zone")
		must(t, save(g.reader, CSV, dir, [][]zoned{{{"a", 2}}}))
		wantError(t, g.reader.Commit(t.Context(), job, parts), "has no partitionBy")
		checkCleared(t, left(t), table{"a": {2}})
	})
}
