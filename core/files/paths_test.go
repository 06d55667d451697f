package files

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ferro/ferro/core/batch"
)

func TestPaths(t *testing.T) {
	var namesAndContents []string
	for _, name := range []string{
		"a.go", "b.txt", "_skip.go", "src/c.go", "src/deep/d.go", "src/deep/e.txt", "src/x.go/f.txt",
		"src/.git/g.go", "src/_gen/h.go",
		"flat/1", "flat/2", "flat/.crc", "flat/_SUCCESS", "table/_y=1/m=2/p", "table/_temporary/q",
	} {
		namesAndContents = append(namesAndContents, "[work], {dir}/"+name, name)
	}
	dir := tree(t, namesAndContents...) + "/[work], {dir}"
	must(t, os.Symlink(dir, dir+"/src/loop"))
	t.Chdir(dir)
	t.Setenv("HOME", dir+"/src")
	for path, want := range map[string]string{
		"flat/":                   "flat/1 flat/2",
		"fl?t":                    "flat/1 flat/2",
		"flat/[^1]":               "flat/2",
		"b.txt, a.go,b.txt":       "b.txt a.go b.txt",
		"{src/deep/*.txt,a.*}":    "a.go src/deep/e.txt",
		"**/*.go":                 "a.go src/c.go src/deep/d.go",
		"src/**":                  "src/c.go src/deep/d.go src/deep/e.txt src/x.go/f.txt",
		"**/deep/**/*.go":         "src/deep/d.go",
		"_*.go":                   "_skip.go",
		"_skip.go":                "_skip.go",
		"table":                   "table/_y=1/m=2/p",
		"~/*/d.go":                "src/deep/d.go",
		"src/../*.txt":            "b.txt",
		"file://" + dir + "/a.go": "a.go",
	} {
		t.Run(path, func(t *testing.T) { wantRead(t, strings.Fields(want), Text, path) })
	}
	for path, want := range map[string]string{
		"missing":      "does not exist: " + dir + "/missing",
		"a.go,*.csv":   dir + "/*.csv matches no files",
		"a.go,":        "empty entry",
		"[":            "not a valid pattern",
		"src":          "give " + dir + "/src/**",
		"hdfs://nn/in": "cannot reach hdfs://",
		"/dev/null":    "a pipe or a device",
		"":             "the path is empty",
	} {
		wantError(t, errorOf(read[string](Text, path)), want)
	}
}

func TestARelativePathKeepsItsFolder(t *testing.T) {
	t.Chdir(tree(t, "in", "first"))
	in, err := Declare(input[string](Text, "in"))
	must(t, err)
	want := in.Dir + "/in"
	t.Chdir(tree(t, "in", "second"))
	splits, err := local.Plan(t.Context(), in, 1)
	must(t, err)
	equal(t, splits[0].Pieces[0].File.Path, want)
}

func TestManySmallFilesShareTasks(t *testing.T) {
	var namesAndContents, want []string
	for i := range 200 {
		want = append(want, fmt.Sprintf("%03d", i))
		namesAndContents = append(namesAndContents, want[i], want[i])
	}
	partitions, err := glom[string](local, input[string](Text, tree(t, namesAndContents...)))
	must(t, err)
	equal(t, len(partitions), 8)
	equal(t, slices.Concat(partitions...), want)
}

func TestAFileMayGrowButNotBeReplaced(t *testing.T) {
	in := input[string](Text, file(t, "log", "a\nb"))
	splits, err := local.Plan(t.Context(), in, 1)
	must(t, err)
	must(t, os.WriteFile(in.Path, []byte("a\nbc\nd\n"), 0o666))
	got, stats, err := readSplit[string](local, in, splits[0])
	must(t, err)
	equal(t, got, []string{"a", "bc", "d"})
	equal(t, stats, Stats{Bytes: 3, Records: 3})

	must(t, os.Rename(file(t, "new", "something else"), in.Path))
	_, _, err = readSplit[string](local, in, splits[0])
	wantError(t, err, "has changed")
}

func TestCancellingStopsAReader(t *testing.T) {
	in := input[string](Text, file(t, "in", strings.Repeat("a\n", 5000)))
	splits, err := local.Plan(t.Context(), in, 1)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	r, err := local.Open(ctx, in, splits[0])
	must(t, err)
	defer r.Close()
	must(t, errorOf(r.Next()))
	cancel()
	equal(t, errors.Is(errorOf(r.Next()), context.Canceled), true)
}

func TestArchives(t *testing.T) {
	const bzip2 = "\x42\x5a\x68\x39\x31\x41\x59\x26\x53\x59\x3c\x85\x41\x12\x00\x00\x01\x41" +
		"\x00\x00\x10\x30\x00\x20\x00\x30\xcc\x0c\x7a\x82\x71\x77\x24\x53\x85\x09\x03\xc8\x54\x11\x20"
	wantRead(t, []string{"a", "b"}, Text, file(t, "in.BZ2", bzip2))
	wantError(t, errorOf(read[string](Text, file(t, "in.bz2", bzip2[:25]))), "in.bz2: the archive is cut short")
	wantError(t, errorOf(read[string](Text, file(t, "in.gz", "plain text, misnamed"))), "in.gz is not a .gz file")
	wantError(t, errorOf(read[string](Text, file(t, "in.zip", "PK"))), "unpack")
	for _, compression := range []string{"gzip", "zstd"} {
		dir := t.TempDir() + "/out"
		must(t, save(local, Text, dir, [][]string{{"a", "b"}}, "compression="+compression))
		for name, whole := range snapshot(t, dir) {
			for size := 1; size < len(whole); size++ {
				wantError(t, errorOf(read[string](Text, file(t, name, whole[:size]))), name)
			}
		}
	}
}

func TestChecks(t *testing.T) {
	type loop struct{ Next *loop }
	for want, err := range map[string]error{
		`unknown option "separator=;"; it takes header, sep`: input[Sale](CSV, "", "separator=;").Check(),
		`not of the form "key=value"`:                        input[Sale](CSV, "", "header").Check(),
		`want one of ["FAILFAST" "DROPMALFORMED"]`:           input[Sale](JSON, "", "mode=PERMISSIVE").Check(),
		"the month is MM":                                    input[Sale](CSV, "", "dateFormat=dd/mm/yyyy").Check(),
		"the field secret is unexported":                     input[struct{ Name, secret string }](Parquet, "").Check(),
		"Tags is a []string, which one cell cannot hold":     input[Event](CSV, "").Check(),
		"holds itself":                                       input[loop](Parquet, "").Check(),
		"keys must be strings or integers":                   input[map[Place]int](JSON, "").Check(),
		`SaveAsTextFile: option "compression=lzo"`: Output{Format: Text,
			Options: []string{"compression=lzo"}}.Check(),
		`"town" is not one of the columns Day, ShopName`: Output{CSV, "",
			[]string{"partitionBy=town"}, batch.For[Sale]()}.Check(),
	} {
		wantError(t, err, want)
	}
	must(t, input[loop](JSON, "").Check())
}
